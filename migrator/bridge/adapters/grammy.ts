import { Failure, onlyOne } from '../core/calls';
import type { Foreign } from '../core/calls';
import { adapters, capturing } from '../core/client';
import type { ReplayTool } from '../core/client';
import { intercept } from '../core/context';
import type { Invocation } from '../core/context';
import { DAY_MS, Memory } from '../core/memory';
import { instancesOf, noteStarts } from '../core/providers';
import { captureTelegram } from '../platforms/telegram/capture';
import { isDeclaredMatch, otherHandler, TelegramClient } from '../platforms/telegram/client';
import type { TelegramAct } from '../platforms/telegram/client';

// ---- grammY, and the packages that wrap it ----
// Tested with grammy 1 and @grammyjs/conversations 2.

noteStarts('grammy', 'Bot', 'start');

adapters.set('grammy', (bridge, tool) => {
  const bot = onlyOne(instancesOf(bridge.modules, 'Bot', 'handleUpdate'), 'grammY bot');
  // Each update's own client inherits the bot's transformers.
  if (!isCaptured(bot.api.config)) {
    bot.api.config.use(transformGrammy);
    captureLaterClients(Object.getPrototypeOf(bot.api));
  }
  intercept(bot, 'handleUpdate', noteRealUpdate);
  return new TelegramClient(tool, {
    api: (method, payload) => bot.api.raw[method](payload),
    deliver: async (conversation, act) => {
      if (!bot.isInited()) await bot.init();
      const dialogue = new GrammyDialogue(conversation.id, act);
      const watched = Object.assign(Object.create(bot), {
        ContextConstructor: dialogue.contextType(guardedContext(bot.ContextConstructor, tool, act)),
      });
      try {
        await watched.handleUpdate(act.update);
      } catch (wrapped) {
        // The default handler stops the bot.
        const hasOwnHandler = !String(bot.errorHandler).includes('No error handler was set');
        await conversation.passToErrorHandler(
          (wrapped as Foreign).error ?? wrapped,
          () => hasOwnHandler && bot.errorHandler(wrapped),
        );
      }
      return dialogue.note();
    },
  });
});

function isCaptured(config: Foreign): boolean {
  return config.installedTransformers().includes(transformGrammy);
}

/** The conversations plugin makes clients of its own, which inherit nothing. */
function captureLaterClients(api: object): void {
  Object.defineProperty(api, 'config', {
    configurable: true,
    set(config: Foreign) {
      Object.defineProperty(this, 'config', { value: config, configurable: true, enumerable: true, writable: true });
      config.use((proceed: Foreign, method: string, payload: unknown, signal: unknown) =>
        isCaptured(config) ? proceed(method, payload, signal) : transformGrammy(proceed, method, payload, signal),
      );
    },
  });
}

/** By chat, the dialogue that a tool has entered there, and the call that did. */
const grammyDialogues = new Memory<{ id: string; call: string }>(DAY_MS);

/** Once the user writes or presses something in the chat, whatever dialogue goes on there is theirs. */
function noteRealUpdate({ args: [update], proceed }: Invocation): unknown {
  if (!capturing()) grammyDialogues.delete(chatOf(update));
  return proceed();
}

function chatOf(update: Foreign): string {
  return String((update.message ?? update.callback_query?.message)?.chat.id);
}

/** A dialogue of the conversations plugin takes every update of its chat, a command too. */
class GrammyDialogue {
  private controls: Foreign;
  private readonly chat: string;

  constructor(
    private readonly call: string,
    private readonly act: TelegramAct,
  ) {
    this.chat = chatOf(act.update);
  }

  contextType(Context: new (...args: unknown[]) => object): unknown {
    const Guarded = class extends Context {};
    Object.defineProperty(Guarded.prototype, 'conversation', {
      get: () => this.controls,
      set: (controls) => this.check(controls),
    });
    return Guarded;
  }

  /** Gives the dialogue that the chat is in afterwards. */
  note(): string | undefined {
    const id = activeDialogue(this.controls);
    if (id) grammyDialogues.set(this.chat, { id, call: this.call });
    else if (this.controls) grammyDialogues.delete(this.chat);
    return id;
  }

  private check(controls: Foreign): void {
    const { control } = this.act;
    const active = activeDialogue(controls);
    const entered = grammyDialogues.get(this.chat);
    if (active && (active !== entered?.id || (control && entered.call !== this.call)))
      throw new Failure('refused', 'The user has to end their dialogue with the bot first.');
    if (control?.kind === 'text' && (active ?? '') !== control.id)
      throw new Failure('refused', 'That dialogue has ended. Start again.');
    // One that a tool entered and left unanswered ends, which takes effect before the promise settles.
    if (active && !control) controls.exitAll().catch(() => undefined);
    this.controls = controls;
  }
}

/** Version 1 of the plugin, which has no `exitAll`, answers only later. */
function activeDialogue(controls: Foreign): string | undefined {
  return controls?.exitAll && Object.entries(controls.active()).find(([, count]) => count)?.[0];
}

async function transformGrammy(proceed: Foreign, method: string, payload: unknown, signal: unknown): Promise<unknown> {
  if (!capturing()) return proceed(method, payload, signal);
  let response: Foreign;
  const send = async (real: unknown) => (response = await proceed(method, real, signal)).result ?? {};
  const result = await captureTelegram(method, payload, send);
  return response ?? { ok: true, result };
}

/** grammY sets the match just before a handler runs: `command` to the rest of the text, and `hears` to what it found. */
function guardedContext(
  Context: new (...args: unknown[]) => object,
  tool: ReplayTool,
  { update, control, mayBeHeard }: TelegramAct,
) {
  const text = update.message?.text;
  const isOwn = (match: unknown) =>
    control
      ? control.kind !== 'text' || mayBeHeard
      : match === text.slice(tool.command.length).trimStart() || isDeclaredMatch(tool, text, match);
  return class extends Context {
    constructor(...args: unknown[]) {
      super(...args);
      let ownMatch: unknown;
      const set = (match: unknown) => {
        if (match !== undefined && !isOwn(match)) throw otherHandler(tool, ownMatch !== undefined);
        ownMatch = match;
      };
      Object.defineProperty(this, 'match', { get: () => ownMatch, set, configurable: true });
    }
  };
}
