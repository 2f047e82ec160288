import type { Language } from "../language.ts";

const en = {
  refused: {
    anonymous: "I cannot tell who you are, so I keep no notes for you. Ask a member of staff to add it.",
    delegated: "Only a person can see or change notes, and no program. Use a chat or the console.",
    noPlace: "I cannot tell who reads this chat, so I keep no notes here. Use the console.",
    notInRoom:
      "I cannot tell that we are both in this room, so its notes stay closed. Invite me and mention me here, or use a direct chat for notes of your own.",
    empty: "There are no words to keep. Write what I should remember.",
    tooLong: (length: string, most: string) =>
      `Nothing was kept: that has ${length} characters, and a note may have ${most}. Shorten it, or make several notes.`,
    full: (most: string) =>
      `Nothing was kept: there are ${most} notes here already, which is the limit. Forget or replace one first.`,
    notFound: (id: string) =>
      `There is no note ${id} that you can change here. It may have been forgotten or replaced.`,
  },
  kept: (id: string) => `Kept as note ${id}.`,
  renewed: (id: string) => `I had that already, as note ${id}. It now counts as the newest.`,
  replaced: (id: string) => `It replaces note ${id}.`,
  used: {
    person: "I use it only where you alone read my answers.",
    room: "I use it only in this room, for everyone here.",
  },
  masked: (text: string) => `A secret or a personal number in it was masked, so it reads: ${text}`,
  lifetime: (duration: string) => `It is removed after ${duration}.`,
  forgotten: (id: string) => `Forgot note ${id}.`,
  /** These are Markdown, and are given commands as they must be typed. */
  command: {
    forget: "forget",
    replace: "replace",
    id: "ID",
    text: "TEXT",
    words: "WORDS",
    usage: (keep: string, replace: string, list: string) =>
      `Write ${keep} to keep a note, or ${replace} to put it in an older one's place. ${list} shows the notes.`,
    forgetWhich: (forget: string, list: string) =>
      `Name one note by its id, as in ${forget}. ${list} shows the ids.`,
    toForget: (forget: string) => `To forget it, write ${forget}.`,
    onlyTyped: "Only the words that you type are kept, and not what was quoted or attached.",
  },
  list: {
    own: "Your notes",
    ofRoom: (room: string) => `Notes of the room that you asked in (${room})`,
    none: (keep: string) => `There are no notes here yet. Write ${keep} to keep one.`,
    noneFound: (search: string) => `No note here matches “${search}”.`,
    count: (count: string) => `${count} in all, the newest first.`,
    notShown: (count: string, search: string) => `Not shown: ${count}. To search, write ${search}.`,
    older: (command: string) => `For older ones, write ${command}.`,
    sendThere: "Write it in that room.",
    page: "page",
    button: (id: string) => `Forget ${id}`,
  },
  card: {
    keep: { person: "Keep a note for you alone.", room: "Keep a note for everyone in this room." },
    replacing: (id: string, text: string) => `It replaces note ${id}: “${text}”`,
    forget: (id: string, author: string, text: string) => `Forget note ${id}, added by ${author}: “${text}”`,
  },
};

const zh: typeof en = {
  refused: {
    anonymous: "无法确认你的身份，因此不能为你保存备忘。请让本组织的成员来添加。",
    delegated: "只有本人才能查看或修改备忘，程序不可以。请在聊天或控制台中操作。",
    noPlace: "无法确认谁能看到这个会话，因此不在这里保存备忘。请使用控制台。",
    notInRoom:
      "无法确认你和我都在这个群里，因此不能使用它的备忘。请邀请我入群并 @ 我；你自己的备忘可以私聊我。",
    empty: "没有可保存的文字。请写下要我记住的内容。",
    tooLong: (length, most) =>
      `未保存：这段话有 ${length} 个字符，而一条备忘最多 ${most} 个。请缩短，或分成几条。`,
    full: (most) => `未保存：这里已有 ${most} 条备忘，达到上限。请先删除或替换一条。`,
    notFound: (id) => `这里没有你可以修改的备忘 ${id}。它可能已被删除或替换。`,
  },
  kept: (id) => `已记为备忘 ${id}。`,
  renewed: (id) => `这条已经记过，是备忘 ${id}。现在它算作最新的一条。`,
  replaced: (id) => `它替换了备忘 ${id}。`,
  used: {
    person: "它只用于仅你一人能看到回复的地方。",
    room: "它只在本群使用，对群里所有人生效。",
  },
  masked: (text) => `其中的密钥或个人号码已被遮盖，保存的内容是：${text}`,
  lifetime: (duration) => `它将在 ${duration}后删除。`,
  forgotten: (id) => `已删除备忘 ${id}。`,
  command: {
    forget: "删除",
    replace: "替换",
    id: "编号",
    text: "内容",
    words: "关键词",
    usage: (keep, replace, list) =>
      `发送 ${keep} 记一条备忘，或发送 ${replace} 替换旧的一条。${list} 可查看备忘。`,
    forgetWhich: (forget, list) => `请写明一条备忘的编号，例如 ${forget}。${list} 可查看编号。`,
    toForget: (forget) => `如需删除，请发送 ${forget}。`,
    onlyTyped: "只保存你输入的文字，引用的消息和附件不会保存。",
  },
  list: {
    own: "你的备忘",
    ofRoom: (room) => `你提问的群（${room}）的备忘`,
    none: (keep) => `这里还没有备忘。发送 ${keep} 即可记一条。`,
    noneFound: (search) => `这里没有与“${search}”相符的备忘。`,
    count: (count) => `共 ${count} 条，最新的在前。`,
    notShown: (count, search) => `另有 ${count} 条未显示。发送 ${search} 可搜索。`,
    older: (command) => `发送 ${command} 可查看更早的。`,
    sendThere: "请在那个群里发送。",
    page: "页",
    button: (id) => `删除 ${id}`,
  },
  card: {
    keep: { person: "记一条仅供你本人使用的备忘。", room: "记一条供本群所有人使用的备忘。" },
    replacing: (id, text) => `它将替换备忘 ${id}：“${text}”`,
    forget: (id, author, text) => `删除 ${author} 添加的备忘 ${id}：“${text}”`,
  },
};

export const NOTE_WORDING: Record<Language, typeof en> = { en, zh };
