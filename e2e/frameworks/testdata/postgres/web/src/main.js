const call = async (path, options) => (await fetch(path, options)).json();

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  const { token } = await call("/api/tokens", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const me = await call("/api/me", { headers: { Authorization: `Bearer ${token}` } });
  document.querySelector("h1").textContent = `Hello, ${me.name}`;
});
