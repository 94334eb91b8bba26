CREATE TABLE users (
  id serial PRIMARY KEY,
  name text NOT NULL UNIQUE,
  password_hash text NOT NULL
);

CREATE TABLE tokens (token text PRIMARY KEY, user_id integer NOT NULL REFERENCES users);
