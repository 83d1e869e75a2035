"""What a handler and its enhancers are handed, where the bot's own code has a say in it."""

import re

import pytest

from tests.bots import READ_ONLY, commands, kinds, plan_of

TOP = """
import { createParamDecorator } from '@nestjs/common'; import { writeFileSync } from 'fs';
function save() { writeFileSync('a', 'b'); }
@Injectable() export class Shed { clear() { save(); } }
"""


def kinds_of(root, source):
    return kinds(commands(plan_of(root, TOP + source))["/go"])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("req.slack.chat.postMessage({ channel: 'a' })", {"unknown"}),
        ("req.db.note.deleteMany()", {"unknown"}),
        ("req.user.save()", {"unknown"}),
        ("req.redis.set('a', 1)", {"unknown"}),
        ("res.locals.user.save()", {"unknown"}),
        ("req.app.locals.db.note.deleteMany()", {"unknown"}),
        ("req.app.get('db').note.deleteMany()", {"unknown"}),
        ("shed.clear()", {"write"}),
        ("req.user.roles.includes(req.user.name.trim())", set()),
        ("req.header('a').split(req.headers.b.trim())", set()),
        ("res.locals.team.admins.includes(req.t(req.acceptsLanguages()))", set()),
        ("res.status(200).setHeader('a', req.app.get('env'))", set()),
    ],
)
def test_a_call_on_what_the_bot_put_on_the_request(tmp_path, call, expected):
    source = f"""
        const Own = createParamDecorator((_, context) => context.switchToHttp().getRequest().shed);
        @Controller('slack') export class Desk {{
          @Post('commands') on(@Req() req: any, @Res() res: any, @Own() shed: Shed) {{
            if (req.body.command === '/go' && req.body.user_id) {{ {call}; res.json({{ response_type: 'a' }}); }}
          }}
        }}"""
    assert kinds_of(tmp_path, source) == expected


@pytest.mark.parametrize(("guarded", "expected"), [("pressed", {"write"}), ("heard", {"write"}), ("go", set())])
def test_a_guard_sees_a_telegram_press_only_on_its_listener(tmp_path, guarded, expected):
    source = """
        import { Action, Command, Ctx, On, Update } from 'nestjs-telegraf'; import { Markup } from 'telegraf';
        @Injectable() export class Gate { canActivate(c) { if (c.getArgs()[0].callbackQuery) save(); return true; } }
        @Update() export class Desk {
          @Command('go') go(@Ctx() ctx) { ctx.reply('a', Markup.inlineKeyboard([Markup.button.callback('A', 'a')])); }
          @Action('a') pressed() {}
          @On('callback_query') heard() {}
        }"""
    assert kinds_of(tmp_path, source.replace(f" {guarded}(", f" @UseGuards(Gate) {guarded}(")) == expected


@pytest.mark.parametrize(
    "methods",
    [
        "@SlackCommand('/go') go({ action }) { if (action === 'clear') save(); }",
        "@SlackCommand('/go') go({ message }) { if (message) save(); }",
        "@SlackCommand('/go') go({ say }) { say({ blocks: [{ type: 'button', action_id: 'a' }] }); }"
        " @SlackAction('a') pressed(body) { if (body.message) save(); }",
    ],
)
def test_a_home_made_explorer_may_pass_what_bolt_does_not(tmp_path, methods):
    source = f"""
        import {{ App }} from '@slack/bolt';
        const SlackCommand = (name) => SetMetadata('command', name), SlackAction = (id) => SetMetadata('action', id);
        @Injectable() export class Desk {{ {methods} }}"""
    assert kinds_of(tmp_path, source) == {"write"}


@pytest.mark.parametrize(
    ("text", "expected"), [("message.text", set()), ("message.text ?? message.caption", {"write"})]
)
def test_a_webhooks_command_comes_with_a_photo_only_as_a_caption(tmp_path, text, expected):
    source = f"""
        @Controller('telegram') export class Desk {{
          @Post('webhook') on(@Body() {{ message }}: any) {{
            if (({text}) !== '/go') return;
            if (message.photo) save();
            return {{ method: 'sendMessage', chat_id: message.chat.id, text: 'a' }};
          }}
        }}"""
    assert kinds_of(tmp_path, source) == expected


@pytest.mark.parametrize(
    ("passed", "source"),
    [
        ("i.guild ? i.guild.id : null", "identity"),
        ("i.options.getBoolean('all') ? null : i.guildId", "computed"),
        ("i.channelId.startsWith('1') ? i.guildId : null", "computed"),
    ],
)
def test_a_guild_that_is_tested_for_is_still_the_callers(tmp_path, passed, source):
    bot = f"""
        import {{ Context, SlashCommand }} from 'necord';
        @Injectable() export class ListUseCase {{ execute(guildId: string | null) {{ return [guildId]; }} }}
        @Injectable() export class Desk {{
          constructor(private list: ListUseCase) {{}}
          @SlashCommand({{ name: 'go', description: 'Go' }})
          go(@Context() [i]) {{ return i.reply(String(this.list.execute({passed}))); }}
        }}"""
    (proposal,) = commands(plan_of(tmp_path, bot)).values()
    assert [each.source for each in proposal.arguments if each.name == "guildId"] == [source]


# What the bot has, with `PUT(holder)` where it hangs things on the context and `RUN(holder)` in the command.
CONTEXTS = {
    "telegraf": "const bot = new Telegraf('t'); bot.use((ctx, next) => { PUT(ctx) return next(); });"
    " bot.command('go', (ctx) => { RUN(ctx) });",
    "telegraf's state": "const bot = new Telegraf('t'); bot.use((c, next) => { PUT(c.state) return next(); });"
    " bot.command('go', (ctx) => { RUN(ctx.state) });",
    "telegraf's prototype": "const bot = new Telegraf('t'); PUT(bot.context) bot.command('go', (ctx) => { RUN(ctx) });",
    "bolt": "const bot = new App({}); bot.use(({ context, next }) => { PUT(context) return next(); });"
    " bot.command('/go', ({ context }) => { RUN(context) });",
    "guard": """
        @Injectable() export class Gate { canActivate(c) { const r = c.switchToHttp().getRequest(); PUT(r) } }
        @Controller('slack') export class Desk { @Post('commands') @UseGuards(Gate) on(@Req() req: any) {
          if (req.body.command === '/go' && req.body.user_id) { RUN(req) return { response_type: 'a' }; }
        } }""",
}
KEPT = """
import { App } from '@slack/bolt'; import { Telegraf } from 'telegraf'; import Redis from 'ioredis';
const redis = new Redis(), trays = new Map([['a', { seeds: ['b'], sown: 0 }]]), beds = { find() { save(); } };
export const show = () => JSON.stringify([...trays.values()]);
"""


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize(
    ("put", "run", "changes"),
    [
        ("redis", "X.it.set('a', 1);", True),
        ("beds", "X.it.find();", True),
        ("trays.get('a')", "X.it.seeds.push('c');", True),
        ("trays.get('a')", "const { it } = X; it.sown += 1;", True),
        ("trays.get('a')", "X.it.seeds.includes('c');", False),
        ("trays.get('a')", "const own = { it: { seeds: [] } }; own.it.seeds.push('c');", False),
        ("trays.get('a')", "(async () => { const row = await JSON.parse('a'); row.it.sown = 1; })();", False),
        ("trays.get('a')", "JSON.parse('a').forEach((row) => { row.it.sown = 1; });", False),
        ("trays.get('a')", "try { JSON.parse('a'); } catch (error) { delete error.it.sown; }", False),
        ("{ ...trays.get('a') }", "X.it.sown += 1;", False),
    ],
)
def test_what_middleware_hangs_on_the_context_is_followed(tmp_path, context, put, run, changes):
    source = re.sub(r"PUT\((.*?)\)", lambda found: f"{found[1]}.it = {put};", CONTEXTS[context])
    source = re.sub(r"RUN\((.*?)\)", lambda found: run.replace("X", found[1]), source)
    source += "\n@Injectable() export class Main {}"
    assert (commands(plan_of(tmp_path, TOP + KEPT + source))["/go"].form not in READ_ONLY) == changes


@pytest.mark.parametrize(
    ("put", "parameters", "run"),
    [
        ("ctx.state.add = () => save();", "@Ctx() c", "c.state.add();"),
        ("ctx.state.track = () => save();", "@Ctx() c", "c.state.track?.();"),
        ("Object.assign(ctx.state, { notes: { add: save } });", "@Ctx() c", "c.state.notes.add();"),
        ("attach(ctx);", "@Ctx() c", "c.tray.seeds.push('c');"),
        ("attach(ctx);", "@Ctx() { tray }", "tray.seeds.push('c');"),
        ("attach(ctx);", "@Ctx() { tray: own }", "own.seeds.push('c');"),
        ("ctx.session = beds;", "@Ctx() c", "c.session.find();"),
        ("ctx.state.tray = trays.get('a');", "@Ctx() { state: { tray } }", "tray.seeds.push('c');"),
        ("ctx.state.tray = trays.get('a');", "@Tray() tray", "tray.seeds.push('c');"),
    ],
)
def test_other_ways_from_a_guard_to_a_handler(tmp_path, put, parameters, run):
    source = f"""
        import {{ Command, Ctx, TelegrafExecutionContext as Host, Update }} from 'nestjs-telegraf';
        const Tray = createParamDecorator((_, host) => Host.create(host).getContext().state.tray);
        function attach(ctx) {{ ctx.tray = trays.get('a'); }}
        @Injectable() export class Gate {{ canActivate(host) {{ const ctx = Host.create(host).getContext(); {put} }} }}
        @Update() export class Desk {{ @Command('go') @UseGuards(Gate) go({parameters}) {{ {run} }} }}"""
    assert "write" in kinds_of(tmp_path, KEPT + source)
