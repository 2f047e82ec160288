/** Ends a query that has no right answer. Its message tells the model the cause and what to do. */
export class QueryProblem extends Error {}
