// Two Telegram bots with the same commands: one on plain Telegraf, and one on grammY.
import { conversations, createConversation } from '@grammyjs/conversations';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Bot, InputFile } from 'grammy';
import { Scenes, session, Telegraf } from 'telegraf';

import { McpBridgeModule } from './mcp-bridge';

function page(number: number) {
  const row = [
    { text: 'Next', callback_data: `page:${number + 1}` },
    { text: 'Uproot', callback_data: 'uproot' },
  ];
  return { reply_markup: { inline_keyboard: [row] } };
}

function register(bot: any, onButton: (data: RegExp, handler: (ctx: any) => unknown) => void, file: object): void {
  bot.hears(/.*burn it all/, (ctx: any) => ctx.reply('Burnt'));
  bot.hears(/^\/echo (.+)/, (ctx: any) => ctx.reply(ctx.match[1]));
  bot.command('beds', (ctx: any) => ctx.reply(`Bed 1 of ${ctx.from.username}`, page(1)));
  bot.command('plan', (ctx: any) => ctx.replyWithDocument(file, { caption: 'The plan\\.', parse_mode: 'MarkdownV2' }));
  bot.command('notice', (ctx: any) => (ctx.telegram ?? ctx.api).copyMessage(ctx.chat.id, -100, 7));
  bot.command('tell', (ctx: any) => ctx.forwardMessage(-100));
  bot.command('break', () => Promise.reject(new Error('password=hunter2')));
  onButton(/^page:(\d+)/, (ctx) => ctx.editMessageText(`Bed ${ctx.match[1]}`, page(Number(ctx.match[1]))));
  onButton(/^uproot/, (ctx) => ctx.answerCbQuery?.('Uprooted') ?? ctx.answerCallbackQuery('Uprooted'));
}

async function sow(conversation: any, ctx: any): Promise<void> {
  await ctx.reply('Which seed?', { reply_markup: { keyboard: [['Kale', 'Leek']] } });
  let seed = await conversation.form.text();
  while (seed.length > 10) {
    await ctx.reply('Too long');
    seed = await conversation.form.text();
  }
  await ctx.reply('How many?');
  await ctx.reply(`Sowed ${await conversation.form.text()} ${seed}`);
}

class Greenhouse {
  private readonly telegraf = new Telegraf<any>('1:token');
  private readonly grammy = new Bot<any>('2:token');

  constructor() {
    const sowing = new Scenes.WizardScene<any>(
      'sowing',
      async (ctx) => {
        await ctx.reply('Which seed?', { reply_markup: { keyboard: [['Kale', 'Leek']] } });
        return ctx.wizard.next();
      },
      async (ctx, next) => {
        if (ctx.message.text.length > 10) return ctx.reply('Too long').then(() => next());
        ctx.wizard.state.seed = ctx.message.text;
        await ctx.reply('How many?');
        return ctx.wizard.next();
      },
      async (ctx) => {
        await ctx.reply(`Sowed ${ctx.message.text} ${ctx.wizard.state.seed}`);
        return ctx.scene.leave();
      },
    );
    this.telegraf.use(session(), new Scenes.Stage<any>([sowing]).middleware());
    this.telegraf.command('sow', (ctx) => ctx.scene.enter('sowing'));
    this.grammy.use(conversations(), createConversation(sow, 'sowing'));
    this.grammy.command('sow', (ctx) => ctx.conversation.enter('sowing'));
    const plan = Buffer.from('kale');
    register(this.telegraf, (...args) => this.telegraf.action(...args), { source: plan, filename: 'plan.txt' });
    register(this.grammy, (...args) => this.grammy.callbackQuery(...args), new InputFile(plan, 'plan.txt'));
    void this.grammy.start();
  }
}

@Module({ imports: [McpBridgeModule], providers: [Greenhouse] })
class AppModule {}

void NestFactory.createApplicationContext(AppModule).then(() => setInterval(() => undefined, 60_000));
