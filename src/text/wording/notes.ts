import type { Language } from "../language.ts";

const en = {
  refused: {
    anonymous: "I cannot tell who you are, so I keep no notes for you. Ask a member of staff to add it.",
    delegated: "Only a person can see or change notes, and no program. Use a chat or the console.",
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
};

const zh: typeof en = {
  refused: {
    anonymous: "无法确认你的身份，因此不能为你保存备忘。请让本组织的成员来添加。",
    delegated: "只有本人才能查看或修改备忘，程序不可以。请在聊天或控制台中操作。",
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
};

export const NOTE_WORDING: Record<Language, typeof en> = { en, zh };
