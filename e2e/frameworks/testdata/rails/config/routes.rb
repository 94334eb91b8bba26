Rails.application.routes.draw do
  root "pages#home"
  get "cart", to: "pages#cart"
end
