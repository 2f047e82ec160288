import type { Language } from "../language.ts";

const en = {
  link: {
    open: (service: string): string => `Sign in to ${service}`,
    openShared: (service: string): string => `Sign in to ${service} with the account that everyone will use`,
    terms: (until: string): string => `The link is yours alone. It works once, until ${until}.`,
    address: "ADDRESS",
    paste: (command: string): string =>
      `If your browser ends on a page that does not load, copy that page's address and send me ${command}.`,
  },
};

const zh: typeof en = {
  link: {
    open: (service) => `登录 ${service}`,
    openShared: (service) => `用大家共用的账号登录 ${service}`,
    terms: (until) => `链接仅供你本人使用，只能用一次，${until} 前有效。`,
    address: "网址",
    paste: (command) => `如果浏览器最后停在一个打不开的页面，请复制该页面的网址，再给我发送 ${command}。`,
  },
};

export const CONNECTION_WORDING: Record<Language, typeof en> = { en, zh };
