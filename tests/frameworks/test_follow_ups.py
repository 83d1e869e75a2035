"""What a command's buttons, menus and scenes lead to, however they are made and listened for.

A case is `what /go does ¦ what the bot registers ¦ top-level code`, and `save()` is the change.
"""

# A case is one line of TypeScript, however long.
# ruff: noqa: E501

import pytest

from tests.bots import READ_ONLY, bolt_bot, commands, go, kinds, plan_of

PLATFORMS = {
    "telegraf": (
        "import { Composer, deunionize, Markup, Scenes, Telegraf } from 'telegraf';"
        " import { callbackQuery, message } from 'telegraf/filters'; import { Keyboard } from 'telegram-keyboard';",
        "const bot = new Telegraf<any>('t');",
        "bot.command('go', async (ctx, next) => { BODY });",
        "await ctx.reply('a', Markup.inlineKeyboard([Markup.button.callback('A', ID)]));",
    ),
    "grammy": (
        "import { Bot, Composer, InlineKeyboard, Keyboard } from 'grammy'; import { Menu } from '@grammyjs/menu';"
        " import { createConversation } from '@grammyjs/conversations'; import { Router } from '@grammyjs/router';",
        "const bot = new Bot<any>('t');",
        "bot.command('go', async (ctx, next) => { BODY });",
        "await ctx.reply('a', { reply_markup: new InlineKeyboard().text('A', ID) });",
    ),
    "plain telegram": (
        "import TelegramBot from 'node-telegram-bot-api';",
        "const bot = new TelegramBot('t');",
        "bot.onText(/\\/go/, async (msg) => { BODY });",
        "await bot.sendMessage(msg.chat.id, 'a', { reply_markup: { inline_keyboard: [[{ callback_data: ID }]] } });",
    ),
    "bolt": (
        "import { App } from '@slack/bolt';",
        "const bot = new App({});",
        "bot.command('/go', async ({ respond }) => { BODY });",
        "await respond({ blocks: [{ block_id: 'b', elements: [{ type: 'button', action_id: ID }] }] });",
    ),
}

CHANGING = {
    "telegraf": r"""
        SHOW('day') ¦ bot.action(new RegExp(/day.*/), save);
        SHOW('day') ¦ bot.action(RegExp('day'), save);
        SHOW('day') ¦ bot.action(/DAY/i, save);
        SHOW('day:1') ¦ bot.action(new RegExp(`^${process.env.PREFIX}:\\d`), save);
        SHOW('day') ¦ bot.action(new RegExp(Object.values(Step).join('|')), save); ¦ enum Step { A = 'day', B = 'b' }
        SHOW('day') ¦ bot.action(process.env.BUTTON, save);
        SHOW('day') ¦ bot.action((data) => data.match(/day/), save);
        SHOW('day') ¦ bot.on(callbackQuery('data'), save);
        SHOW('day') ¦ bot.on(['photo', 'callback_query'], save);
        SHOW('day') ¦ bot.use(Composer.action('day', save));
        SHOW('day') ¦ const part = new Composer(); part.action('day', save); bot.use(part);
        SHOW('day') ¦ bot.action('day', (ctx) => /^DAY/i.test(ctx.callbackQuery.data) && save());
        SHOW(`day${ctx.payload}`) ¦ bot.on('callback_query', (ctx) => /^day1$/.test(ctx.callbackQuery.data) && save());
        SHOW(`day${ctx.payload}`) ¦ bot.on('callback_query', (ctx) => ctx.callbackQuery.data.match(/x/) && save());
        await ctx.reply('a', Markup.inlineKeyboard([Markup.callbackButton('A', 'day')])); ¦ bot.action('day', save);
        await ctx.reply('a', Keyboard.make(['day']).inline()); ¦ bot.action('day', save);
        SHOW('day') ¦ bot.action('day', Scenes.Stage.enter('s')); ¦ const s = new Scenes.WizardScene('s', save);
        ctx.scene.enter('s'); ¦ s.action(/y|n/, (ctx) => ctx.callbackQuery.data === 'y' && save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('text', (ctx) => ctx.message.text === 'yes' && save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('message', (ctx) => 'photo' in ctx.message && save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('message', (ctx) => ctx.message.voice && save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ ¦ const s = new Scenes.BaseScene('s').on('text', save);
        ctx.scene.enter('s'); ¦ ¦ class S extends Scenes.WizardScene { constructor() { super('s', save); } }
        ctx.scene.enter('s'); ¦ fill(s); ¦ SCENE function fill(scene: Scenes.BaseScene) { scene.on('text', save); }
        ctx.scene.enter('s'); ¦ part.on('text', save); ¦ const part = new Composer(); new Scenes.WizardScene('s', part);
        ctx.scene.enter('elsewhere');
        return next(); ¦ bot.command(/.*/, save);
        ctx.scene.enter('s'); ¦ ¦ new Scenes.WizardScene('s', () => {}, new Composer().on('text', save));
        SHOW(`lang_${ctx.payload}`) ¦ bot.action(/_(en|ru)$/, save);
        SHOW(`lang:${ctx.payload}`) ¦ bot.action(/^(\w+):(en|ru)$/, save);
        SHOW('day') ¦ const stage = new Scenes.Stage([]); stage.action('day', save); bot.use(stage.middleware());
        SHOW('day') ¦ bot.use((ctx, next) => { if (ctx.message) return next(); save(); });
        await ctx.reply('a'); ¦ for (const each of [() => save(), (ctx, next) => next()]) bot.use(each);
        await ctx.reply('a'); ¦ bot.use(Composer.optional((ctx) => ctx.chat.type === 'private', save));
        await ctx.reply('a'); ¦ bot.use(new Log()); ¦ class Log { middleware() { return save; } }
        ctx.reply('a', rows); ¦ rows.push(Markup.button.callback('A', 'b')); bot.action('b', save); ¦ const rows = [];
        ctx.scene.enter('s'); ¦ s.hashtag('done', save); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('message', (ctx) => 'text' in ctx.message || save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.use((ctx) => ctx.callbackQuery ? ctx.reply('a') : save()); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.use((ctx) => typeof ctx.message === 'undefined' && save()); ¦ SCENE
        SHOW('day') ¦ bot.action('day', (ctx) => ctx.message ?? save());
        SHOW('day') ¦ bot.action('day', (ctx) => ctx.msg.photo && ctx.text.startsWith('Order') && save());
        if (ctx.callbackQuery) await ctx.editMessageText('a'); else save();
        if (!('callback_query' in ctx.update)) save();
        await ctx.reply('a'); ¦ bot.use((ctx, next) => { if (ctx.callbackQuery) return next(); save(); });
    """,
    "grammy": r"""
        await ctx.reply('a', { reply_markup: m }); ¦ ¦ const m = new Menu('m').dynamic((ctx, range) => { range.row().text('B', save); });
        SHOW('day') ¦ bot.callbackQuery('day', save);
        SHOW('day') ¦ bot.on('callback_query:data', save);
        SHOW('day') ¦ bot.on('callback_query:data').filter((ctx) => ctx.from.is_premium, save);
        SHOW('day') ¦ bot.callbackQuery('day').use(save);
        SHOW('day') ¦ bot.chatType('private').callbackQuery('day', save);
        SHOW('day') ¦ bot.filter((ctx) => ctx.hasCallbackQuery('day'), save);
        SHOW('day') ¦ const router = new Router((ctx) => ctx.callbackQuery?.data); router.route('day', save);
        await ctx.reply('a', { reply_markup: new InlineKeyboard().text('day') }); ¦ bot.callbackQuery('day', save);
        await ctx.reply('a', { reply_markup: KEYS }); ¦ bot.callbackQuery('b', save); ¦ KEYBOARD
        const k = new InlineKeyboard(); k.text('A', 'b'); await ctx.reply('a', { reply_markup: k }); ¦ LISTEN
        await ctx.reply('a', { reply_markup: InlineKeyboard.from([[InlineKeyboard.text('A', 'b')]]) }); ¦ LISTEN
        await ctx.reply('a', { reply_markup: menu }); ¦ bot.use(menu); ¦ const menu = new Menu('m').text('A', save);
        await ctx.reply('a', { reply_markup: menu }); ¦ menu.text('A', save); ¦ const menu = new Menu('m');
        await ctx.reply('a', { reply_markup: menu }); ¦ menu.register(new Menu('n').text('B', save)); ¦ SUBMENU
        await ctx.conversation.enter('order'); ¦ bot.use(createConversation(order)); ¦ ORDER
        await ctx.conversation.enter('o'); ¦ bot.use(createConversation(order, 'o')); ¦ ORDER
        await ctx.conversation.enter('o'); ¦ bot.use(createConversation(order, { id: 'o' })); ¦ ORDER
        await ctx.conversation.enter('o'); ¦ for (const f of [order]) bot.use(createConversation(f, 'o')); ¦ ORDER
        await ctx.conversation.enter('elsewhere');
        ctx.conversation.enter('o', 1, true); ¦ ¦ createConversation((c, ctx, id, force = false) => force && save(), 'o');
        await ctx.reply('a', { reply_markup: k }); ¦ LISTEN ¦ const k = new InlineKeyboard(); k.text('A', 'b');
        await ctx.reply('a'); ¦ bot.use(new Composer(save));
        await ctx.reply('a'); ¦ bot.lazy(() => save);
        await ctx.reply('a'); ¦ bot.branch((ctx) => ctx.from.is_premium, save, (ctx, next) => next());
        await ctx.reply('a', { reply_markup: ['A'].reduce((menu, label) => menu.text(label, save), new Menu('m')) });
        await ctx.reply('a', { reply_markup: new Menu('m').url('A', () => { save(); return 'b'; }) });
        await ctx.reply('a', { reply_markup: new M() }); ¦ ¦ class M extends Menu { fill = this.text('A', save); }
        await ctx.reply('a'); ¦ bot.filter((ctx) => ctx.from.is_premium, save);
    """,
    "plain telegram": r"""
        SHOW('day') ¦ bot.on('callback_query', (query) => query.data === 'day' && save());
        SHOW('day') ¦ bot.addListener('callback_query', save);
        SHOW('day') ¦ bot.once('callback_query', save);
        await bot.sendMessage(msg.chat.id, 'a'); ¦ bot.onText(/go/, save);
        const text = msg.text ?? msg.caption; if (msg.photo) save();
    """,
    "bolt": r"""
        SHOW('day') ¦ bot.action(new RegExp(/day/), save);
        SHOW('day') ¦ bot.action(/DAY/i, save);
        SHOW('day') ¦ bot.action(process.env.BUTTON, save);
        SHOW('day') ¦ bot.action({ block_id: 'b' }, save);
        const button: any = { action_id: 'a' }; if (Date.now()) button.action_id = 'b'; ¦ bot.action('b', save);
        respond(made(Date.now())); ¦ bot.action('b', save); ¦ function made(n) { const b = {}; b.action_id = 'b'; return b; }
        const view = { callback_id: 'm', private_metadata: '' }; view.private_metadata = 'x'; ¦ ON_METADATA
        SHOW('day') ¦ bot.action('day', save, ({ ack }) => ack());
        SHOW('day') ¦ bot.action('day', ({ body }) => body.view?.callback_id === 'week' && save());
        SHOW('day') ¦ bot.action('day', ({ body }) => { if (!body.view) save(); });
        SHOW('day') ¦ bot.action('day', ({ body }) => { if (body.message || body.actions) return; save(); });
        SHOW('day') ¦ bot.action({ type: 'block_actions', action_id: /^d/ }, save);
    """,
}

HARMLESS = {
    "telegraf": r"""
        SHOW('day') ¦ bot.action(new RegExp(/^night/), save);
        SHOW('day') ¦ bot.on('callback_query', (ctx) => /^night/.test(ctx.callbackQuery.data) && save());
        SHOW(`day${ctx.payload}`) ¦ bot.on('callback_query', (ctx) => ctx.callbackQuery.data.match(/^night/) && save());
        SHOW('day') ¦ bot.on('callback_query', (ctx) => { if (ctx.has() && ctx.callbackQuery.data === 'n') save(); });
        SHOW(String(Date.now())) ¦ s.on('text', save); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('text', (ctx) => ctx.reply('b')); bot.action(/.*/, save); ¦ SCENE
        ctx.scene.enter('s'); ¦ s.on('text', (ctx) => ctx.reply('b')); t.on('text', save); ¦ SCENE OTHER
        SHOW('day') ¦ bot.on('callback_query', (ctx) => deunionize(ctx.callbackQuery).data === 'night' && save());
        SHOW(`page_${ctx.payload}`) ¦ bot.action(/delete_(\d+)/, save); bot.action(/yes/, save);
        await ctx.reply('a'); ¦ bot.use(Composer.optional((ctx) => ctx.chat.type === 'private', (ctx, next) => next()));
        if (ctx.callbackQuery || 'callback_query' in ctx.update) save();
        if ('contact' in ctx.message || ctx.message.photo) save();
        await ctx.reply('a'); ¦ bot.use((ctx, next) => (ctx.message?.photo ? save() : next()));
        const to = ctx; if (typeof to === 'object') await ctx.reply('a'); else save();
    """,
    "grammy": r"""
        SHOW('day') ¦ bot.callbackQuery('night', save);
        SHOW('day') ¦ bot.use(new Menu('m').dynamic((ctx, range) => { range.text('A', () => 1).row().text('B', save); }));
        await ctx.reply('a', { reply_markup: k }); ¦ LISTEN ¦ const k = new InlineKeyboard(); k.text('A', 'c');
        await ctx.api.raw.sendMessage({ chat_id: ctx.chat.id, text: 'a' });
        await ctx.reply('a'); ¦ bot.filter((ctx) => ctx.hasCallbackQuery('day'), save);
        await ctx.reply('a', { reply_markup: menu }); ¦ new Menu('other').text('B', save); ¦ SUBMENU
        await ctx.reply('a', { reply_markup: new Keyboard().text('day') }); ¦ bot.callbackQuery('day', save);
        await ctx.reply('a', { reply_markup: menu }); ¦ ¦ const menu = new Menu('m').text('A', (ctx) => ctx.reply('b'));
        await ctx.conversation.enter('ask'); ¦ bot.use(createConversation(ask), createConversation(order)); ¦ ASK ORDER
    """,
    "plain telegram": r"""
        if (msg.voice) save();
    """,
    "bolt": r"""
        SHOW('day') ¦ bot.action(new RegExp(/^night/), save);
        SHOW('day') ¦ bot.action(/.*/, ({ body }) => body.actions[0].action_id === 'night' && save());
    """,
}

SHORT = {
    "SCENE": "const s = new Scenes.BaseScene('s');",
    "OTHER": "const t = new Scenes.BaseScene('t');",
    "KEYBOARD": "const KEYS = new InlineKeyboard().text('A', 'a').row().text('B', 'b');",
    "ON_METADATA": "bot.view('m', ({ view }) => view.private_metadata && save());",
    "LISTEN": "bot.callbackQuery('b', save);",
    "SUBMENU": "const menu = new Menu('m').submenu('A', 'n');",
    "ORDER": """async function order(conversation, ctx) {
        const { message } = await conversation.waitFor('message:text');
        if (message.text === 'yes') await conversation.external(() => save());
    }""",
    "ASK": """async function ask(conversation, ctx) {
        await ctx.reply('Name?');
        const next = await conversation.waitFor('message:text').andFrom(ctx.from.id);
        const age = await conversation.form.number();
        const time = await conversation.external(() => Date.now());
        await next.reply(`${next.message.text.trim()} ${age.toFixed()} ${time}`);
    }""",
}


def cases(table):
    return [(platform, line.strip()) for platform, lines in table.items() for line in lines.strip().splitlines()]


def proposal_of(root, platform, line):
    imports, bot, command, button = PLATFORMS[platform]
    for name, text in SHORT.items():
        line = line.replace(name, text)
    body, registers, top = [each.strip() for each in f"{line} ¦ ¦".split("¦")[:3]]
    if body.startswith("SHOW("):
        body = button.replace("ID", body[5:-1])
    source = f"""
        {imports} import {{ writeFileSync }} from 'fs';
        function save() {{ writeFileSync('a', 'b'); }}
        {top}
        @Injectable() export class Desk {{
          onModuleInit() {{ {bot} {command.replace("BODY", body)} {registers} }}
        }}"""
    return commands(plan_of(root, source))["/go"]


@pytest.mark.parametrize(("platform", "line"), cases(CHANGING))
def test_a_change_that_may_follow_counts(tmp_path, platform, line):
    expected = "unknown" if "elsewhere" in line else "write"
    assert expected in kinds(proposal_of(tmp_path, platform, line))


@pytest.mark.parametrize(("platform", "line"), cases(HARMLESS))
def test_one_that_cannot_follow_does_not(tmp_path, platform, line):
    proposal = proposal_of(tmp_path, platform, line)
    assert proposal.form in READ_ONLY, [(each.kind, each.call) for each in proposal.effects]


@pytest.mark.parametrize(("id", "expected"), [("note", {"write"}), ("other", set())])
@pytest.mark.parametrize("view", ["form", "require('./form.json')", "{ ...form, title }", "titled(command.text)"])
def test_a_modal_in_a_json_file_leads_to_its_listener(tmp_path, view, id, expected):
    top = """
        import { writeFileSync } from 'fs'; import form from './form.json';
        const title = 'Note', titled = (title: string) => ({ ...form, title });
    """
    members = f"listen() {{ this.app.view('{id}', () => writeFileSync('a', 'b')); }}"
    others = {"src/form.json": '{"type": "modal", "callback_id": "note", "blocks": []}'}
    body = f"await client.views.open({{ view: {view} }});"
    assert kinds(go(tmp_path, body, top=top, members=members, others=others)) == expected


def test_a_submenu_is_a_control_of_its_own(tmp_path):
    line = "await ctx.reply('a', { reply_markup: menu }); ¦ menu.register(new Menu('n').text('B', save)); ¦ SUBMENU"
    controls = proposal_of(tmp_path, "grammy", line).replay.controls
    assert {each.id: each.changes for each in controls} == {"m/*": False, "n/*": True}


NECORD = """
import {{ Button, Context, SlashCommand }} from 'necord'; import {{ ActionRowBuilder, ButtonBuilder }} from 'discord.js';
import {{ writeFileSync }} from 'fs';
@Injectable() export class Desk {{
  private row = new ActionRowBuilder();
  onModuleInit() {{ const button = new ButtonBuilder(); button.setCustomId('{id}'); this.row.addComponents(button); }}
  @SlashCommand({{ name: 'go', description: 'Go' }}) go(@Context() [i]) {{ return i.reply({{ components: [this.row] }}); }}
  @Button('{route}') pressed() {{ writeFileSync('a', 'b'); }}
}}"""


@pytest.mark.parametrize(
    ("route", "id", "is_taken"),
    [
        *[("day", id, True) for id in ("day", "DAY", "day/")],
        ("role_:name", "role_admin", True),
        (":answer/:id", "yes/1", True),
        ("day{/:id}", "day", True),
        ("day", "days", False),
        ("role_:name", "rank_admin", False),
    ],
)
def test_necord_takes_an_id_for_a_route(tmp_path, route, id, is_taken):
    assert kinds(commands(plan_of(tmp_path, NECORD.format(route=route, id=id)))["/go"]) == (
        {"write"} if is_taken else set()
    )


def test_a_listener_of_every_command_adds_no_twin_of_one_that_has_its_own(tmp_path):
    members = "log() { this.app.command(/.*/, ({ command, respond }) => command.command === '/go' && respond('a')); }"
    plan = plan_of(
        tmp_path, bolt_bot("writeFileSync('a', 'b');", top="import { writeFileSync } from 'fs';", members=members)
    )
    assert [each.form for id, each in commands(plan).items() if id.startswith("/go")] == ["write_tool"]
