// Copying an origin's storage as JSON, for logins.

/**
 * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} IndexSchema
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: IndexSchema[]}} StoreSchema
 * @typedef {{schema: {name: string, version: number, stores: StoreSchema[]}, records: {store: string, key: unknown, value: unknown}[]}} Database
 * @typedef {{local?: Record<string, string>, session?: Record<string, string>, databases?: Database[], lost?: string[]}} Stored
 */

/** A database with more records in a store, or with more JSON, is a cache and no part of a login. */
const MAX_RECORDS = 10000;
const MAX_DATABASE_SIZE = 16 << 20;

/**
 * @param {boolean} withDatabases
 * @returns {Promise<Stored>}
 */
async function readStorage(withDatabases) {
  /** @type {string[]} */
  const lost = [];
  const databases = [];
  for (const { name } of withDatabases ? await indexedDB.databases() : []) {
    const database = await resultOf(indexedDB.open(name ?? ""));
    const copy = await readDatabase(database, lost).finally(() => database.close());
    if (copy) databases.push(copy);
    else lost.push(`${name}: it has over ${MAX_RECORDS} records or ${MAX_DATABASE_SIZE >> 20} MiB`);
  }
  return { local: readArea(localStorage), session: readArea(sessionStorage), databases, lost: [...new Set(lost)] };
}

/** @param {Storage} area */
function readArea(area) {
  // Object.keys would leave out an item that is named like a member, such as "key".
  const keys = Array.from({ length: area.length }, (_, index) => area.key(index) ?? "");
  return Object.fromEntries(keys.map((key) => [key, area.getItem(key) ?? ""]));
}

/** @param {Stored} stored */
async function writeStorage({ local = {}, session = {}, databases = [] }) {
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session)) sessionStorage.setItem(key, value);
  for (const database of databases) await writeDatabase(database);
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBDatabase} database
 * @param {string[]} lost receives what cannot be copied
 * @returns {Promise<Database | undefined>} nothing if it is too large
 */
async function readDatabase(database, lost) {
  /** @type {Database} */
  const copy = { schema: { name: database.name, version: database.version, stores: [] }, records: [] };
  let size = 0;
  for (const name of database.objectStoreNames) {
    const store = database.transaction(name).objectStore(name);
    const indexes = [...store.indexNames].map((index) => store.index(index)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
    copy.schema.stores.push({ name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes });
    if ((await resultOf(store.count())) > MAX_RECORDS) return;
    const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    for (const [index, key] of keys.entries()) {
      try {
        copy.records.push({ store: name, key: await encodeValue(key), value: await encodeValue(values[index]) });
        size += JSON.stringify(copy.records.at(-1)).length;
      } catch (error) {
        lost.push(`${database.name}/${name}: ${/** @type {Error} */ (error).message}`);
      }
      if (size > MAX_DATABASE_SIZE) return;
    }
  }
  return copy;
}

/** @param {Database} database */
async function writeDatabase({ schema, records }) {
  const decoded = await Promise.all(records.map(async ({ store, key, value }) => ({ store, key: await decodeValue(key), value: await decodeValue(value) })));
  const request = indexedDB.open(schema.name, schema.version);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes } of schema.stores) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const { key, value } of decoded.filter((record) => record.store === name)) store.put(value, keyPath === null ? key : undefined);
    }
  };
  (await resultOf(request)).close();
}

/**
 * Writes a structured value as JSON. What JSON lacks becomes {$type, data}, and the rest keeps its shape, so that Go finds its secrets.
 * @param {any} value
 * @param {unknown[]} outer the values that hold it
 * @returns {Promise<unknown>}
 */
async function encodeValue(value, outer = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (outer.includes(value)) throw new Error("a value holds itself");
  /** @param {unknown} inner */
  const encode = (inner) => encodeValue(inner, [...outer, value]);
  const $type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if ($type === "Array") return Promise.all(Array.from(value, encode));
  if ($type === "Object") {
    const data = Object.fromEntries(await Promise.all(Object.entries(value).map(async ([key, inner]) => [key, await encode(inner)])));
    return "$type" in data ? { $type, data } : data;
  }
  if (/^(Undefined|Number|BigInt)$/.test($type)) return { $type, data: String(value) };
  if ($type === "Date") return { $type, data: String(value.getTime()) };
  if ($type === "RegExp") return { $type, data: [value.source, value.flags] };
  if ($type === "Map" || $type === "Set") return { $type, data: await encode([...value]) };
  if ($type === "CryptoKey" && value.extractable) {
    return { $type, data: await crypto.subtle.exportKey("jwk", value), algorithm: await encode(value.algorithm), usages: value.usages };
  }
  if (!(value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value))) throw new Error(`a ${$type} cannot be exported`);
  const blob = new Blob([/** @type {BlobPart} */ (value)]);
  if (blob.size > MAX_DATABASE_SIZE / 4) throw new Error(`a ${$type} is too large`); // a byte takes up to four in JSON
  const { name, type, lastModified } = /** @type {File} */ (value);
  return { $type, data: [...new Uint8Array(await blob.arrayBuffer())], name, type, lastModified };
}

/**
 * @param {any} value
 * @returns {Promise<any>}
 */
async function decodeValue(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return Promise.all(value.map(decodeValue));
  const { $type = "Object", data } = "$type" in value ? value : { data: value };
  /** @type {Record<string, () => unknown>} */
  const decoders = {
    Object: async () => Object.fromEntries(await decodeValue(Object.entries(data))),
    Undefined: () => undefined,
    Number: () => Number(data),
    BigInt: () => BigInt(data),
    Date: () => new Date(Number(data)),
    RegExp: () => new RegExp(data[0], data[1]),
    Map: async () => new Map(await decodeValue(data)),
    Set: async () => new Set(await decodeValue(data)),
    CryptoKey: async () => crypto.subtle.importKey("jwk", data, await decodeValue(value.algorithm), true, value.usages),
    ArrayBuffer: () => Uint8Array.from(data).buffer,
    Blob: () => new Blob([Uint8Array.from(data)], value),
    File: () => new File([Uint8Array.from(data)], value.name, value),
  };
  return $type in decoders ? decoders[$type]() : new (Reflect.get(window, $type))(Uint8Array.from(data).buffer);
}
