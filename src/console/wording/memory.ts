import type { Language } from "../../text/language.ts";

const en = {
  lead: "What Deskhand remembers for you, and for the rooms in which you told it something.",
  leadForAdmins:
    "What Deskhand remembers for you and for every room. Other people's private notes are not shown.",
  add: {
    label: "Add a note",
    example: "Refunds for Acme go to Finance EU.",
    hint: "It is private. For a room's note, use the remember command in that room.",
    submit: "Remember",
  },
  search: "Search notes",
  notes: "Notes",
  empty: { title: "No notes yet", hint: "Add one here, or send /remember and your words in a chat." },
  noMatch: { title: "No note matches", hint: "Try other words, or a note's id." },
  private: "Only in your private chats",
  room: (room: string): string => `In ${room}`,
  added: (by: string, at: string): string => `Added by ${by} on ${at}`,
  forget: "Forget",
  confirm: "Forget this note?",
  forgotten: (id: string): string => `The note ${id} is forgotten.`,
  pages: "Pages",
  range: (first: string, last: string, total: string): string => `${first}–${last} of ${total}`,
  newer: "Newer",
  older: "Older",
};

const zh: typeof en = {
  lead: "Deskhand 为你记下的内容，以及你让它在群里记下的内容。",
  leadForAdmins: "Deskhand 为你和各个群记下的内容。其他人的私人备忘不会显示。",
  add: {
    label: "添加备忘",
    example: "Acme 的退款交给欧洲财务组。",
    hint: "这是私人备忘。要给某个群记备忘，请在那个群里使用 remember 命令。",
    submit: "记住",
  },
  search: "搜索备忘",
  notes: "备忘",
  empty: { title: "还没有备忘", hint: "可以在这里添加，也可以在对话里发送 /remember 加上要记的话。" },
  noMatch: { title: "没有符合条件的备忘", hint: "换个关键词，或输入备忘的编号。" },
  private: "仅用于你的私聊",
  room: (room) => `用于 ${room}`,
  added: (by, at) => `${by} 添加于 ${at}`,
  forget: "删除",
  confirm: "删除这条备忘？",
  forgotten: (id) => `已删除备忘 ${id}。`,
  pages: "分页",
  range: (first, last, total) => `第 ${first}–${last} 条，共 ${total} 条`,
  newer: "较新",
  older: "较早",
};

export const MEMORY_WORDS: Record<Language, typeof en> = { en, zh };
