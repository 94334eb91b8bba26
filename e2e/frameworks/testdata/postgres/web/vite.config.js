export default { server: { host: "127.0.0.1", proxy: { "/api": process.env.API_URL } } };
