import fc from "fast-check";
import { expect, test } from "vitest";
import { redactFor } from "../../src/app/redact.ts";
import { signInSetupOf } from "../../src/app/vault.ts";
import { ownVariables, readVariables, secretsIn } from "../../src/config/variables.ts";
import { Keyring } from "../../src/connections/keyring.ts";
import { privately } from "../../src/intake/menus.ts";
import { redactor } from "../../src/text/secrets.ts";
import {
  hasMiscopiedProof,
  proofIn,
  withoutPastedSecrets,
  withoutSignInSecrets,
} from "../../src/text/sign-in-proofs.ts";

const KEYS = ["a".repeat(32), "b".repeat(32)];
const REDIRECT = "http://127.0.0.1:3000/oauth/callback";
const STATE = `dh${"0f".repeat(24)}`;
const SEEDED = { seed: 15, numRuns: 200 };

test("a short key is refused with the remedy, and each key is a secret", () => {
  const read = (keys: string) => readVariables([ownVariables], { DESKHAND_SECRET_KEY: keys });
  expect(read(` ${KEYS.join(" , ")},`)).toMatchObject([{ DESKHAND_SECRET_KEY: KEYS }]);
  expect(() => read(`${KEYS[0]},short`)).toThrow(/32 characters.*openssl rand -hex 32/);
  expect(secretsIn({ DESKHAND_SECRET_KEY: KEYS.join() })).toEqual(expect.arrayContaining(KEYS));
});

test("what is sealed opens only whole, and only in its place", () => {
  const keyring = new Keyring(KEYS);
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.nat(), (token, at) => {
      const sealed = keyring.seal({ token }, ["here"]);
      expect(keyring.open(sealed, ["here"])).toEqual({ token });
      expect(keyring.open(sealed, ["there"])).toBeNull();
      expect(keyring.open(sealed.slice(0, at % sealed.length), ["here"])).toBeNull();
    }),
    SEEDED,
  );
});

test("an address is read and blanked, whatever its code and the words around it", () => {
  const around = fc.constantFrom(
    "@",
    "/connections @",
    "<@>",
    "Here: (@).",
    "网址是@，谢谢",
    '{"text":"@"}',
    "`@`",
  );
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), around, fc.boolean(), (code, words, isEscaped) => {
      const query = String(new URLSearchParams({ code, state: STATE }));
      const address = `http://127.0.0.1:3000/oauth/callback?${isEscaped ? query.replace("&", "&amp;") : query}`;
      const text = words.split("@").join(address);
      expect(String((proofIn(text) as { query: URLSearchParams }).query)).toBe(query);
      expect(withoutSignInSecrets(text)).not.toMatch(/code=|state=/);
    }),
    SEEDED,
  );
});

test.each([
  "DHSIGN-K7QM2X",
  "it says dhsign-k7qm2x.",
  "/connections k7qm2x",
  "验证码ＤＨＳＩＧＮ－Ｋ７ＱＭ２Ｘ",
])("%s is a code", (text) => {
  expect(proofIn(text)).toEqual({ code: "DHSIGN-K7QM2X" });
});

test.each([
  "approve K7QM2X",
  "DESIGN-K7QM2X",
  "sign-off on DHSIGN-1234",
  "is sign-v4auth merged, and is the voucher SIGN-A1BC2D valid?",
  "too many connections s3db2x",
  "why does /oauth/callback?code=1&state=2 fail?",
  "why does https://shop.example/oauth/callback?code=500 fail?",
])("%s is left alone", (text) => {
  expect([proofIn(text), hasMiscopiedProof(text, REDIRECT), withoutPastedSecrets(text)]).toEqual([
    null,
    false,
    text,
  ]);
});

test.each([
  "DHSIGN-K7QM2",
  "DHSIGN-KQM2X",
  "dhsign-k7qmzx",
  "DHSIGN-K77QM2X",
  `${REDIRECT}?code=K7wq0Lm3Zx8Rt5Yb1`,
  `${REDIRECT}?code=K7wq0Lm3Zx8Rt5Yb1&state=dh0f`,
])("%s is miscopied, and blanked", (text) => {
  expect([hasMiscopiedProof(text, REDIRECT), withoutPastedSecrets(text)]).toEqual([
    true,
    expect.stringMatching(/^(http.*\/oauth\/callback\?)?\[secret]$/),
  ]);
});

test("the bot blanks links and codes, and the exported redactor only what it is given", () => {
  const text = `DHSIGN-K7QM2X https://a.example/?next=state%3D${STATE}`;
  expect([redactFor([])(text), redactor([])(text)]).toEqual([
    "[secret] https://a.example/?next=state=[secret]",
    text,
  ]);
});

test("a channel with no directory is a room, and gets no private answer", async () => {
  const needs: any = { people: { directoryOn: () => undefined }, words: { language: "en" } };
  const answerOn = (channel: string) =>
    privately(
      needs,
      { channel, user: { id: `${channel}:1` } } as any,
      () => "Yours.",
    )(null as any, null as any);
  expect([await answerOn("relay"), await answerOn("terminal")]).toEqual([
    expect.stringContaining("cannot answer you privately"),
    "Yours.",
  ]);
});

test("a publicUrl that this process does not serve may not load", () => {
  const config: any = { secretKeys: [], publicUrl: "https://bot.example" };
  expect([signInSetupOf(config, []), signInSetupOf(config, [], () => "")]).toMatchObject([
    { mayNotLoad: true },
    { mayNotLoad: false },
  ]);
});
