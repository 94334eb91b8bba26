import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import Cart from "./Cart.jsx";

createRoot(document.getElementById("root")).render(
  <StrictMode>{location.pathname === "/cart" ? <Cart /> : <h1>Shop</h1>}</StrictMode>,
);
