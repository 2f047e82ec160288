import { Argument, Command, InvalidArgumentError } from "commander";

/** The names on the command line, or all of them if there are none. */
export function chosenNames(command: string, what: string, names: string[]): string[] {
  const argument = new Argument("[name...]", what).choices(names).default(names, "all");
  return new Command(command).addArgument(argument).parse().processedArgs[0];
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}
