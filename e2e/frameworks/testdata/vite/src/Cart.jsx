const items = [{ price: 12 }, { price: 30 }];

export default function Cart() {
  const total = items[0].price + items[1].price;
  return (
    <main>
      <h1>Cart</h1>
      <p id="total">{total}</p>
    </main>
  );
}
