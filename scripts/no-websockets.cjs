module.exports = class {
  constructor() {
    throw new Error("writegate never speaks Thrift over a WebSocket.");
  }
};
