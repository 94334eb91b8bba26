class Cart
  Item = Struct.new(:price)
  ITEMS = [Item.new(12), Item.new(30)].freeze

  def total
    ITEMS[0].price + ITEMS[1].price
  end
end
