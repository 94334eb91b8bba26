class PagesController < ActionController::Base
  layout "application"

  def home; end

  def cart
    @total = Cart.new.total
  end
end
