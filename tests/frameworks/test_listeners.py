"""Which listeners on Slack and Discord run with a command or after its button, and what they are given.

A case is `what /go does ¦ what else the bot has ¦ top-level code`. /go may `SHOW` the button `day`, or only `REPLY`.
`save()` is the change.
"""

import pytest

from tests.bots import READ_ONLY, commands, kinds, plan_of

DISCORD = "import { ButtonBuilder, Client, Events, GatewayDispatchEvents } from 'discord.js';"
ON_DISCORD = "await i.reply({ components: [new ButtonBuilder().setCustomId('day')] });", "await i.reply('a');"
BLOCKS = "{ blocks: [{ type: 'actions', elements: [{ type: 'button', action_id: 'day' }] }] }"

# The imports, the class, and what SHOW and REPLY stand for.
BOTS = {
    "discord.js": (
        f"{DISCORD} import {{ filter, fromEvent, map }} from 'rxjs'; import {{ EventEmitter, on }} from 'events';",
        """@Injectable() export class Desk { onModuleInit() { const bot = new Client({ intents: [] });
          bot.on('interactionCreate', async (i) => { if (i.isChatInputCommand() && i.commandName === 'go') { BODY } });
          MORE } }""",
        *ON_DISCORD,
    ),
    "necord": (
        f"{DISCORD} import {{ Button, Context, On, Once, SlashCommand }} from 'necord';"
        " import { createParamDecorator } from '@nestjs/common';",
        """@Injectable() export class Desk { constructor(private bot: Client) {}
          @SlashCommand({ name: 'go', description: 'd' }) async go(@Context() [i]: any) { BODY }
          MORE }""",
        *ON_DISCORD,
    ),
    "discord-nestjs": (
        f"{DISCORD} import {{ Command, Handler, IA, On, UseCollectors }} from '@discord-nestjs/core';",
        """@Command({ name: 'go', description: 'd' }) MORE export class Desk {
          @Handler() async go(@IA() i: any) { BODY } }""",
        *ON_DISCORD,
    ),
    "discord route": (
        "import { InteractionType } from 'discord-interactions';",
        """@Controller('discord') export class Desk { @Post('interactions') on(@Body() i: any) {
          MORE if (i.type === 2 && i.data.name === 'go') { BODY } } }""",
        "return { type: 4, data: { components: [{ type: 2, custom_id: 'day' }] } };",
        "return { type: 4 };",
    ),
    "bolt": (
        "import { App } from '@slack/bolt';",
        """@Injectable() export class Desk { onModuleInit() { const bot = new App({});
          bot.command('/go', async (args) => { const { respond } = args; BODY });
          MORE } }""",
        f"await respond({BLOCKS});",
        "await respond('a');",
    ),
    "socket mode": (
        "import { SocketModeClient } from '@slack/socket-mode';",
        """@Injectable() export class Desk { onModuleInit() { const bot = new SocketModeClient({ appToken: 'a' });
          bot.on('slash_commands', async ({ body, ack }) => { if (body.command === '/go') { BODY } });
          MORE } }""",
        f"await ack({BLOCKS});",
        "await ack('a');",
    ),
    "slack route": (
        "import { createParamDecorator } from '@nestjs/common'; import * as qs from 'querystring';"
        " import { createMessageAdapter } from '@slack/interactive-messages';",
        """@Controller('slack') export class Desk {
          @Post('commands') command(@Body() body: any) { if (body.command === '/go' && body.user_id) { BODY } }
          MORE }""",
        f"return {BLOCKS};",
        "return { text: 'a' };",
    ),
}

SHORT = {
    "EVENT": "'interactionCreate'",
    "LAVALINK": "import { Player } from 'lavalink-client';",
    "PERSON": "const Who = createParamDecorator((_, c) => c.getArgs()[0].who);"
    " class Person { keep() { save(); } name() { return 'a'; } }",
    "ON_F": "bot.view('f', save);",
    "PRESSED": "p.actions[0].action_id",
    "EACH": "for (const each of p.actions) if (each.action_id ===",
    "PIPE": "@Injectable() export class Parse { transform(form: any) { return JSON.parse(form.payload); } }",
    "PARAMETER": "const Parsed = createParamDecorator((_, c) => JSON.parse(REQUEST.body.payload));",
    "GUARD": "@Injectable() export class G { canActivate(c) { REQUEST.slack = JSON.parse(REQUEST.body.payload); } }",
    "INTERCEPTOR": "@Injectable() export class G { intercept(c) { REQUEST.body = JSON.parse(REQUEST.body.payload); } }",
    "REQUEST": "c.switchToHttp().getRequest()",
    "FORM": "@Post('in') x(@Body() b: any) { const p = JSON.parse(b.payload);",
    "RAW": "@Post('in') x(@Req() r: any) { const raw = r.rawBody.toString();",
    "COLLECTOR": "@Injectable() export class C { @On('collect') on(i: any)",
    "MENU": "await respond({ blocks: [{ accessory: { type: 'external_select', action_id: 'day' } }] });",
}

# `<a|b>` gives two cases: with `a` the change counts, and with `b` the command stays read-only.
PAIRS = {
    "discord.js": """
        SHOW ¦ bot.once(EVENT, (i) => i.customId === '<day|other>' && save());
        SHOW ¦ bot.prependListener(EVENT, (i) => i.customId === '<day|other>' && save());
        SHOW ¦ bot.once('ready', () => { bot.on(EVENT, (i) => i.customId === '<day|other>' && save()); });
        SHOW ¦ bot.on(Events.ClientReady, (c) => c.on(Events.<InteractionCreate|MessageCreate>, save));
        SHOW ¦ const listen = () => bot.on(EVENT, (i) => i.customId === '<day|other>' && save()); bot.on('x', listen);
        REPLY ¦ bot.once('ready', () => { bot.on(EVENT, (i) => i.commandName === '<go|other>' && save()); });
        REPLY ¦ bot.once('ready', () => { for (const [a, b] of [[EVENT, <save|() => 1>], ['x', save]]) bot.on(a, b); });
        REPLY ¦ bot.on(Reflect.getMetadata('a', load()), save); ¦ SetMetadata('a', <EVENT|'guildCreate'>);
        REPLY ¦ ¦ function add(c: Client, a, b) { c.on(a, b); } add(new Client({}), <EVENT|'guildCreate'>, save);
        REPLY ¦ for (const each of [<save|() => 1>, () => 2]) bot.on(EVENT, each);
        REPLY ¦ bot.once('ready', () => <bot|new EventEmitter()>.on(EVENT, save));
        SHOW ¦ fromEvent(bot, EVENT).subscribe((i: any) => i.customId === '<day|other>' && save());
        SHOW ¦ fromEvent(bot, <EVENT|'guildCreate'>).pipe(map((i) => i.user)).subscribe({ next: save });
        SHOW ¦ bot.ws.on('INTERACTION_CREATE', (i) => i.type === 3 && i.data.custom_id === '<day|other>' && save());
        SHOW ¦ bot.ws.on(GatewayDispatchEvents.InteractionCreate, (i) => i.data.custom_id === '<day|other>' && save());
        REPLY ¦ bot.on('raw', (packet) => packet.t === '<INTERACTION_CREATE|GUILD_CREATE>' && save());
        <SHOW|REPLY> ¦ bot.on(EVENT, (i) => { if ('commandName' in i) return; save(); });
        SHOW ¦ bot.on(EVENT, (i) => (i.commandName ?? i.customId) === '<day|other>' && save());
        REPLY ¦ bot.on(EVENT, (i) => (i.customId ?? i.commandName) === '<go|other>' && save());
        if (<!|>i.customId) save();
        if ('<customId|commandName>' in i) return; save();
        REPLY ¦ bot.on('raw', (packet) => <save|new Player({}).sendRawData>(packet)); ¦ LAVALINK
    """,
    "necord": """
        REPLY ¦ @On(EVENT) b(@Context() [i], @Who() who: Person) { who.<keep|name>(); } ¦ PERSON
        SHOW ¦ @Once('ready') b(@Context() [c]) { c.on(EVENT, (i) => i.customId === '<day|other>' && save()); }
        SHOW ¦ onModuleInit() { this.bot.once('ready', () => this.bot.on(<EVENT|'guildCreate'>, save)); }
        SHOW ¦ @Once(EVENT) b(@Context() [i]) { if (i.customId === '<day|other>') save(); }
        await this.show(i); ¦ show(i: any) { if ('<customId|commandName>' in i) return; save(); }
        <SHOW|REPLY> ¦ @UseGuards({ canActivate: (c) => c.getArgs()[0][0].customId && save() }) @Button('day') b() {}
    """,
    "discord-nestjs": """
        SHOW ¦ @UseCollectors(C) ¦ COLLECTOR { if (<i.customId === 'day'|i.commandName>) save(); } }
    """,
    "discord route": """
        SHOW ¦ if (i.type === 3 && (i.data.name ?? i.data.custom_id) === '<day|other>') save();
        <SHOW|REPLY> ¦ if (!('name' in i.data)) save();
        REPLY ¦ if ((i.data.custom_id ?? i.data.name) === '<go|other>') save();
    """,
    "bolt": r"""
        MENU ¦ bot.options('<day|other>', save);
        SHOW ¦ bot.event('hello', () => bot.action('<day|other>', save));
        <SHOW|REPLY> ¦ bot.use(async ({ command, next }) => { if (!command) save(); await next(); });
        SHOW ¦ bot.use(async ({ action, next }) => { if (action?.action_id === '<day|other>') save(); await next(); });
        SHOW ¦ bot.action('day', (args) => { if (args.<command|action>) return; save(); });
        SHOW ¦ bot.action('day', (args) => { if (args.<view|payload>) return; save(); });
        if (args.<action|command>) return; save();
        if ('<view|command>' in args) return; save();
        REPLY ¦ bot.command(/.*/, ({ command }) => command.command <!==|=== > '/other' && save());
        REPLY ¦ bot.command(/^\/<g|h>/, save);
        REPLY ¦ bot.command(/<o|x>$/, save, () => 1);
        SHOW ¦ bot.action('day', (a) => ({ callback_id: a.body.view.callback_id<.replace('a', 'f')|> })); ON_F
        SHOW ¦ bot.action('day', ({ body }) => ({ callback_id: <'f'|body.view.callback_id> })); bot.view('f', save);
    """,
    "socket mode": """
        REPLY ¦ bot.on('slack_event', ({ body }) => { if (body.<command|event>) save(); });
        REPLY ¦ bot.on('slack_event', ({ body }) => { if (body.type <!==|=== > 'event_callback') save(); });
        <SHOW|REPLY> ¦ bot.on('slack_event', ({ type }) => type === 'interactive' && save());
        REPLY ¦ bot.on('slack_event', ({ type }) => type === '<slash_commands|events_api>' && save());
        REPLY ¦ bot.on('slash_commands', ({ body }) => body.command === '/<go|other>' && save());
        SHOW ¦ bot.on('connected', () => bot.once('interactive', ({ body: p }) => { EACH '<day|other>') save(); }));
        SHOW ¦ bot.on('interactive', ({ body: p }) => p.view?.callback_id === 'form' <&& PRESSED === 'day'|> && save());
    """,
    "slack route": """
        SHOW ¦ FORM } @Post('interactivity') y(@Who() who: Person) { who.<keep|name>(); } ¦ PERSON
        SHOW ¦ @Post('notify') x(@Body() b: any) { save(); return <b['action_id']|{ 'action_id': 'a' }>; }
        SHOW ¦ @Post('in') x(@Body(Parse) p: any) { EACH '<day|other>') save(); } ¦ PIPE
        SHOW ¦ @Post('in') x(@Parsed() p: any) { EACH '<day|other>') save(); } ¦ PARAMETER
        SHOW ¦ @Post('in') <@UseGuards(G)|> x(@Req() r: any) { if (r.slack) save(); } ¦ GUARD
        SHOW ¦ @Post('in') @UseGuards(G) x(@Body() b: any) { if (b.<actions|event>) save(); } ¦ GUARD
        <SHOW|REPLY> ¦ @Post('in') @UseInterceptors(G) x(@Body() p: any) { if (PRESSED) save(); } ¦ INTERCEPTOR
        SHOW ¦ RAW if (new URLSearchParams(raw).get('<payload|token>')) save(); }
        SHOW ¦ RAW if (qs.parse(raw).<payload|token>) save(); }
        SHOW ¦ @Post('<interactivity|install>') x(@Req() r: any) { save(); }
        SHOW ¦ onModuleInit() { createMessageAdapter('s').action({ actionId: '<day|other>' }, save); }
        SHOW ¦ FORM if (p.view?.callback_id === 'form' && PRESSED === '<day|other>') save(); }
    """,
}


def cases(side):
    found = []
    for bot, lines in PAIRS.items():
        for line in filter(None, map(str.strip, lines.splitlines())):
            start, _, rest = line.partition("<")
            changing, _, rest = rest.partition("|")
            harmless, _, end = rest.replace("=>", "→").partition(">")
            found.append((bot, (start + (changing, harmless)[side] + end).replace("→", "=>")))
    return found


def proposals_of(root, bot, line):
    imports, desk, show, reply = BOTS[bot]
    for name, text in (SHORT | {"SHOW": show, "REPLY": reply}).items():
        line = line.replace(name, text)
    body, more, top = [each.strip() for each in f"{line} ¦ ¦".split("¦")[:3]]
    source = f"""
        {imports} import {{ writeFileSync }} from 'fs';
        function save() {{ writeFileSync('a', 'b'); }}
        {top}
        {desk.replace("BODY", body).replace("MORE", more)}"""
    return commands(plan_of(root, source))


@pytest.mark.parametrize(("bot", "line"), cases(0))
def test_the_change_counts(tmp_path, bot, line):
    assert "write" in kinds(proposals_of(tmp_path, bot, line)["/go"])


@pytest.mark.parametrize(("bot", "line"), cases(1))
def test_its_look_alike_stays_read_only(tmp_path, bot, line):
    proposal = proposals_of(tmp_path, bot, line)["/go"]
    assert proposal.form in READ_ONLY, [(each.kind, each.call) for each in proposal.effects]


@pytest.mark.parametrize(
    "more",
    [
        "this.events = fromEvent(bot, EVENT);",
        "(async () => { for await (const [i] of on(bot, EVENT)) save(); })();",
        "bot.on(EVENT, JSON.parse(process.env.LISTENER));",
    ],
)
def test_a_listener_that_cannot_be_read_is_unknown(tmp_path, more):
    assert "unknown" in kinds(proposals_of(tmp_path, "discord.js", f"REPLY ¦ {more}")["/go"])


def test_each_socket_mode_listener_keeps_its_own_command(tmp_path):
    line = "REPLY ¦ bot.on('slash_commands', ({ body }) => body.command === '/other' && save());"
    found = proposals_of(tmp_path, "socket mode", line)
    assert {name: kinds(each) for name, each in found.items()} == {"/go": set(), "/other": {"write"}}


def test_a_catch_all_from_the_same_loop_runs_beside_the_command(tmp_path):
    line = "REPLY ¦ for (const [name, run] of [['/b', () => 1], [/.*/, save]]) bot.command(name, run);"
    assert kinds(proposals_of(tmp_path, "bolt", line)["/b"]) == {"write"}
