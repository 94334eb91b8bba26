import { randomBytes, scryptSync } from "node:crypto";
import express from "express";
import pg from "pg";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const first = async (sql, ...values) => (await db.query(sql, values)).rows[0];
const hash = ({ name, password }) => scryptSync(password, name, 32).toString("hex");

async function issueToken(user) {
  return first("INSERT INTO tokens VALUES ($1, $2) RETURNING token", randomBytes(24).toString("base64"), user.id);
}

const app = express().use(express.json());

app.post("/api/users", async (req, res) => {
  const sql = "INSERT INTO users (name, password_hash) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
  const user = await first(sql, req.body.name, hash(req.body));
  if (!user) return res.status(409).json({ error: "the name is taken" });
  res.status(201).json(await issueToken(user));
});

app.post("/api/tokens", async (req, res) => {
  const user = await first("SELECT id FROM users WHERE name = $1 AND password_hash = $2", req.body.name, hash(req.body));
  if (!user) return res.status(401).json({ error: "wrong name or password" });
  res.json(await issueToken(user));
});

app.get("/api/me", async (req, res) => {
  const token = req.get("Authorization")?.replace("Bearer ", "");
  const user = await first("SELECT name FROM users JOIN tokens ON user_id = id WHERE token = $1", token);
  if (!user) return res.status(401).json({ error: "sign in first" });
  res.json(user);
});

app.listen(process.env.PORT, "127.0.0.1");
