const items = [{ price: 12 }, { price: 30 }];

function total() {
  return items[0].price + items[1].price;
}

module.exports = { total };
