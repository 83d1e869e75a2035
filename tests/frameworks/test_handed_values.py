"""What a handler and its enhancers are handed, where the bot's own code has a say in it."""

import pytest

from tests.bots import commands, kinds, plan_of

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
    [("i.guild ? i.guild.id : null", "identity"), ("i.options.getBoolean('all') ? null : i.guildId", "computed")],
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
