const express = require("express");
const { total } = require("./lib/cart");

const page = (title, body) =>
  `<!doctype html><html lang="en"><title>${title}</title><h1>${title}</h1>${body}</html>`;

const app = express();
app.get("/", (req, res) => res.send(page("Shop", '<a href="/cart">Cart</a>')));
app.get("/cart", (req, res) => res.send(page("Cart", `<p id="total">${total()}</p>`)));
app.listen(process.env.PORT ?? 3000, "127.0.0.1");
