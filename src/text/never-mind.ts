import { fold } from "./fold.ts";

const ENGLISH =
  /^(?:(?:oh|ok|okay|no|actually|sorry) )*(?:never ?mind|nvm|cancel|forget|forget about|scratch)(?: (?:it|that|this))?(?: (?:then|please|thanks))*$/;
const CHINESE = /^(?:(?:那|还是|先)*(?:算了|不用了|不要了|取消|撤回)[吧啦]? ?)+(?:谢谢)?$/;
const LONGEST = 40;

/** Whether a message calls something off and says nothing else. "Never mind the lamp" says more. */
export function isNeverMind(text: string): boolean {
  if (text.length > LONGEST || /[?？/]/.test(text)) return false;
  const words = fold(text);
  return ENGLISH.test(words) || CHINESE.test(words);
}
