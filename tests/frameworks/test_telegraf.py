"""nestjs-telegraf, and Telegraf without it."""

import pytest

from tests.bots import commands, forms, kinds, plan_of

TOP = """
import { Action, Command, Ctx, Hears, Help, InjectBot, On, Scene, SceneEnter, Start, Update, Use, Wizard, WizardStep }
  from 'nestjs-telegraf';
import { Message, Next } from 'nestjs-telegraf'; import { message } from 'telegraf/filters';
import { Context, Markup, Scenes, Telegraf } from 'telegraf';
import { rm, writeFile } from 'fs/promises';
"""


def update(members, rest=""):
    return (
        f"{TOP} @Update() export class Bot {{ constructor(@InjectBot() private bot: Telegraf) {{}} {members} }} {rest}"
    )


def go(root, body, members="", rest=""):
    source = update(f"@Command('go') async go(@Ctx() ctx: Context) {{ {body} }} {members}", rest)
    return commands(plan_of(root, source))["/go"]


def test_commands(tmp_path):
    members = r"""
    @Start() start() { return writeFile('a', 'b'); }
    @Help() help() { return 'Try /note'; }
    @Command(['note', 'memo']) note(ctx) { return writeFile('a', ctx.payload); }
    @Hears('/drop') drop() { return rm('a'); }
    @Hears(/^\/undo (\d+)/) undo() { return rm('b'); }
    @Hears(['hello', /thanks/]) greet() { return 'hi'; }
    @On('text') text() { return rm('a'); }"""
    written = dict.fromkeys(["/start", "/note", "/drop", "/undo"], "write_tool")
    assert forms(plan_of(tmp_path, update(members))) == {"/help": "read_tool", **written}


def test_grammy(tmp_path):
    source = """import { Command, Update } from '@grammyjs/nestjs'; import { Bot } from 'grammy';
    @Update() export class Chat { @Command('ban') ban(ctx) { return ctx.banAuthor(); } }
    const bot = new Bot('a');
    bot.command('time', (ctx) => ctx.reply('noon'));
    bot.start({ onStart: () => console.log('up') });"""
    assert forms(plan_of(tmp_path, source)) == {"/ban": "action", "/time": "read_tool"}


def test_commands_on_the_bot_itself(tmp_path):
    members = "onModuleInit() { this.bot.start((ctx) => ctx.reply('hi')); this.bot.command('drop', () => rm('a')); }"
    assert forms(plan_of(tmp_path, update(members))) == {"/start": "read_tool", "/drop": "write_tool"}


@pytest.mark.parametrize(
    ("body", "effects"),
    [
        ("await ctx.replyWithHTML('a'); await ctx.sendChatAction('typing');", set()),
        (
            "await this.bot.telegram.sendMessage(ctx.chat.id, 'a'); await ctx.telegram.sendPhoto(ctx.from.id, 'a');",
            set(),
        ),
        (
            "const m = await ctx.reply('a'); await ctx.telegram.editMessageText(m.chat.id, m.message_id, '', 'b');",
            set(),
        ),
        ("await ctx.telegram.sendMessage(process.env.ADMIN, 'a');", {"send"}),
        ("await ctx.telegram.sendMessage(ctx.message.reply_to_message.from.id, 'a');", {"send"}),
        ("await ctx.forwardMessage(1);", {"send"}),
        ("await ctx.banChatMember(1);", {"delete"}),
    ],
)
def test_a_reply_is_told_from_a_send(tmp_path, body, effects):
    assert kinds(go(tmp_path, body)) == effects


SCENES = """
@Wizard('signup') export class Signup {
  @WizardStep(1) ask(@Ctx() ctx) { ctx.wizard.next(); return 'Name?'; }
  @WizardStep(2) @On('text') keep(@Ctx() ctx) { return writeFile('a', ctx.message.text); }
}
@Scene('leave') export class Leave { @Command('yes') yes() { return rm('a'); } }
@Scene('menu') export class Menu { @SceneEnter() enter(@Ctx() ctx) { return ctx.scene.enter('leave'); } }
"""


@pytest.mark.parametrize(("scene", "effects"), [("signup", {"write"}), ("menu", {"delete"}), ("other", {"unknown"})])
def test_a_scene_counts_for_the_command_that_enters_it(tmp_path, scene, effects):
    assert kinds(go(tmp_path, f"await ctx.scene.enter('{scene}');", rest=SCENES)) == effects


@pytest.mark.parametrize(
    "made",
    [
        "new Scenes.WizardScene('signup', (ctx) => ctx.wizard.next(), (ctx) => writeFile('a', ctx.message.text));",
        "new Scenes.BaseScene('signup'); scene.on('text', (ctx) => writeFile('a', ctx.message.text));",
    ],
)
@pytest.mark.parametrize(("entered", "effects"), [("signup", {"write"}), ("other", {"unknown"})])
def test_a_scene_made_by_hand(tmp_path, made, entered, effects):
    assert kinds(go(tmp_path, f"await ctx.scene.enter('{entered}');", rest=f"const scene = {made}")) == effects


@pytest.mark.parametrize(
    ("button", "effects"),
    [
        ("Markup.button.callback('Drop', `drop:${ctx.from.id}`)", {"delete"}),
        ("{ text: 'Drop', callback_data: 'drop:1' }", {"delete"}),
        ("Markup.button.callback('More', 'more')", set()),
    ],
)
def test_a_button_is_followed(tmp_path, button, effects):
    listener = r"@Action(/^drop:(\d+)$/) drop() { return rm('a'); }"
    assert kinds(go(tmp_path, f"await ctx.reply('a', Markup.inlineKeyboard([{button}]));", listener)) == effects


def test_a_keyboard_that_is_a_constant_is_followed(tmp_path):
    keyboard = "const KEYS = Markup.inlineKeyboard([Markup.button.callback('Drop', 'drop')]);"
    assert kinds(go(tmp_path, "ctx.reply('a', KEYS);", "@Action('drop') drop() { rm('a'); }", keyboard)) == {"delete"}


@pytest.mark.parametrize(
    "members",
    [
        "@Use() async seen(ctx, next) { await writeFile('a', ctx.from.id); await next(); }",
        "onModuleInit() { this.bot.use(async (ctx, next) => { await writeFile('a', ctx.from.id); await next(); }); }",
    ],
)
def test_middleware_runs_before_every_command(tmp_path, members):
    proposal = go(tmp_path, "await ctx.reply('a');", members)
    assert ([each.kind for each in proposal.guards], kinds(proposal)) == (["middleware"], {"write"})


KEEPS = "await writeFile('a', 'b');"
LOG = f"async log(@Ctx() ctx, @Next() next) {{ {KEEPS} return next(); }}"
FIND = "@Command('go') go() { return 'found'; }"


@pytest.mark.parametrize(
    ("members", "effects"),
    [
        (f"@On('text') {LOG} {FIND}", {"write"}),
        (f"@On(['photo', 'message']) {LOG} {FIND}", {"write"}),
        (f"@On(message('text')) {LOG} {FIND}", {"write"}),
        (f"@On('text') async chat() {{ {KEEPS} }} {FIND}", {"write"}),
        (f"@Command('go') go(@Next() next) {{ return next(); }} @On('text') async chat() {{ {KEEPS} }}", {"write"}),
        (f"onModuleInit() {{ this.bot.on('text', (ctx, next) => writeFile('a', 'b').then(next)); }} {FIND}", {"write"}),
        ("onModuleInit() { this.bot.on('text', () => rm('a')); this.bot.command('go', () => 1); }", {"delete"}),
        ("onModuleInit() { this.bot.command('go', () => 1); this.bot.on('text', (ctx, next) => rm('a')); }", set()),
        ("onModuleInit() { this.bot.on(message('photo'), () => rm('a')); this.bot.command('go', () => 1); }", set()),
        (f"{FIND} @On('text') {LOG}", set()),
        (f"@On('sticker') {LOG} {FIND}", set()),
        (f"@On(message('photo')) {LOG} {FIND}", set()),
        (
            f"""@On('text') async chat(@Message('text') text, @Next() next) {{
              if (text.startsWith('/')) return next(); {KEEPS} }} {FIND}""",
            set(),
        ),
    ],
)
def test_a_listener_of_any_text_runs_for_the_commands_behind_it(tmp_path, members, effects):
    assert kinds(commands(plan_of(tmp_path, update(members)))["/go"]) == effects


@pytest.mark.parametrize(
    ("modules", "listener", "effects"),
    [
        (["Log, Bot"], LOG, {"write"}),
        (["Bot, Log"], LOG, set()),
        (["Bot", "Log"], LOG, {"write"}),
        (["Bot", "Log"], f"async chat(ctx) {{ {KEEPS} ctx.wizard.next(); }}", set()),
    ],
)
def test_a_listener_in_another_class(tmp_path, modules, listener, effects):
    rest = f"@Update() export class Log {{ @On('text') {listener} }}"
    rest += "".join(f"@Module({{ providers: [{each}] }}) export class M{at} {{}}" for at, each in enumerate(modules))
    assert kinds(commands(plan_of(tmp_path, update(FIND, rest)))["/go"]) == effects


@pytest.mark.parametrize(
    "options",
    [
        "forRoot({ middlewares: [session(), (ctx, next) => new Users().seen(ctx, next)] })",
        "forRootAsync({ inject: [Users], useFactory: async (users) => ({ middlewares: [users.seen.bind(users)] }) })",
        "forRootAsync({ useClass: Users })",
    ],
)
def test_middleware_in_the_modules_options(tmp_path, options):
    rest = f"""import {{ TelegrafModule }} from 'nestjs-telegraf'; import {{ session }} from 'telegraf';
    @Injectable() export class Users {{
      async seen(ctx, next) {{ {KEEPS} return next(); }}
      createTelegrafOptions() {{ return {{ middlewares: [(ctx, next) => this.seen(ctx, next)] }}; }}
    }}
    @Module({{ imports: [TelegrafModule.{options}], providers: [Bot, Users] }}) export class AppModule {{}}"""
    proposal = go(tmp_path, "await ctx.reply('a');", rest=rest)
    assert ([each.kind for each in proposal.guards], kinds(proposal)) == (["middleware"], {"write"})


@pytest.mark.parametrize(
    ("body", "effects"),
    [
        ("await ctx.deleteMessage();", set()),
        ("await ctx.deleteMessage(ctx.message.message_id);", set()),
        ("const m = await ctx.reply('Wait'); await ctx.telegram.deleteMessage(ctx.chat.id, m.message_id);", set()),
        ("await ctx.deleteMessage(ctx.message.reply_to_message.message_id);", {"delete"}),
        ("await ctx.deleteMessage(ctx.message.message_id - 1);", {"delete"}),
        ("for (let i = 0; i < 9; i++) await ctx.deleteMessage(ctx.message.message_id - i);", {"delete"}),
        ("const m = await ctx.reply('Wait'); await ctx.deleteMessage(m.message_id - 2);", {"delete"}),
        ("await ctx.telegram.deleteMessage(ctx.chat.id, Number(ctx.payload));", {"delete"}),
    ],
)
def test_only_the_commands_own_messages_are_cleared_away_freely(tmp_path, body, effects):
    assert kinds(go(tmp_path, body)) == effects


def test_a_label_is_no_command(tmp_path):
    assert list(forms(plan_of(tmp_path, update("@Command(['map', '🔍 Places']) map() {}")))) == ["/map"]
