// The program that the conformance suite runs for each scenario. It hands that to the test, which has the product loaded.
import { connect } from "node:net";

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: given = "{}" } = process.env;
const [port, url] = process.argv.slice(2);
connect(Number(port), "127.0.0.1")
  .end(JSON.stringify({ ...JSON.parse(given), scenario, url }))
  .resume();
