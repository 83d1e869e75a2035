"""What an enhancer may know of the call: its type, its response, its handler's metadata and its exceptions."""

# A case is one line of TypeScript, however long.
# ruff: noqa: E501

import pytest

from tests.bots import commands, plan_of
from tests.effects.spellings import cases, strongest

IMPORTS = """import { rm } from 'fs/promises'; import { lost } from './lost'; import { Catch } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, Reflector } from '@nestjs/core';"""
# Each has a place for more decorators on the class, and one on the method.
BOTS = {
    "necord": "import { SlashCommand, Context } from 'necord'; @Injectable() %s export class Bot { %s @SlashCommand({ name: 'go' }) go(@Context() [i]) {} }",
    "necord-fork": "import { SlashCommand, Context } from 'necord-next'; @Injectable() %s export class Bot { %s @SlashCommand({ name: 'go' }) go(@Context() [i]) {} }",
    "telegraf": "import { Command, Ctx, Update } from 'nestjs-telegraf'; @Update() %s export class Bot { %s @Command('go') go(@Ctx() c) {} }",
    "grammy": "import { Command, Ctx, Update } from '@grammyjs/nestjs'; @Update() %s export class Bot { %s @Command('go') go(@Ctx() c) {} }",
    "discord-nestjs": "import { Command, Handler } from '@discord-nestjs/core'; @Command({ name: 'go' }) %s export class Bot { %s @Handler() go() {} }",
    "bolt": "import { Command } from 'nestjs-slack-bolt'; @Controller() %s export class Bot { %s @Command('/go') go({ ack }) { ack(); } }",
    "bolt-fork": "import { Command } from 'guarded-bolt'; @Controller() %s export class Bot { %s @Command('/go') go({ ack }) { ack(); } }",
    "route": "@Controller('slack') %s export class Bot { %s @Post('commands') go(@Body() body: { command: string; text: string; user_id: string }) { if (body.command === '/go') return 'a'; } }",
}


def proposal_of(root, bot, code, token, *, on_class="", on_method="", others=None):
    """`code` declares the class `E`, which is a global enhancer."""
    module = f"@Module({{ providers: [Bot, {{ provide: {token}, useClass: E }}] }}) class Root {{}}"
    source = f"{IMPORTS}\n{code}\n{BOTS[bot] % (on_class, on_method)}\n{module}"
    return commands(plan_of(root, source, others))["/go"]


def guard(body):
    return f"@Injectable() class E {{ constructor(private r: Reflector) {{}} canActivate(c) {{ {body} }} }}"


@pytest.mark.parametrize(
    ("bot", "name"),
    [
        ("necord", "necord"),
        ("telegraf", "telegraf"),
        ("grammy", "grammy"),
        ("discord-nestjs", "http"),
        ("route", "http"),
    ],
)
@pytest.mark.parametrize(("test", "effect"), [("===", "delete"), ("!==", "none")])
def test_the_type_is_the_one_that_the_wrapper_names(tmp_path, bot, name, test, effect):
    code = guard(f"if (c.getType() {test} '{name}') rm('a');")
    assert strongest(proposal_of(tmp_path, bot, code, "APP_GUARD")) == effect


TYPES = {
    "type": (
        """
        none bolt | rm('a');
        delete bolt-fork | rm('a');
        delete necord-fork | if (c.getType() === 'http') rm('a');
        unknown necord | c.setType('http'); if (c.getType() === 'http') rm('a');
        delete necord | if (c.getClass() === Bot) rm('a');
        delete necord | if (c.getClass() !== Bot) return; rm('a');
        delete necord | if (c.getHandler() === Bot.prototype.go) rm('a');
        delete necord | if (c.getHandler().name === 'go' && c.getClass().name === 'Bot') rm('a');
        delete necord | if (typeof c.getHandler() === 'function' && [Bot].includes(c.getClass())) rm('a');
        delete necord | if (c.getHandler() && c.getClass() instanceof Function && 'name' in c.getClass()) rm('a');
        delete necord | switch (c.getClass()) { case Bot: rm('a'); }
        delete necord | new Map([[Bot, () => rm('a')]]).get(c.getClass())();
        unknown necord | c.getClass().wipe();
        unknown necord | c.getHandler().audit();
        delete necord | if (c.getType() === process.env.KIND) rm('a');""",
    )
}


@pytest.mark.parametrize(("effect", "parts"), cases(TYPES))
def test_only_what_is_certain_is_decided(tmp_path, effect, parts):
    bot, body = parts.split(" | ")
    assert strongest(proposal_of(tmp_path, bot, guard(body), "APP_GUARD")) == effect


def test_a_fork_under_the_original_name_may_run_enhancers(tmp_path):
    manifest = {"package.json": '{"dependencies": {"nestjs-slack-bolt": "npm:guarded-bolt@1"}}'}
    assert strongest(proposal_of(tmp_path, "bolt", guard("rm('a');"), "APP_GUARD", others=manifest)) == "delete"


def test_a_guard_that_does_not_run_is_still_listed(tmp_path):
    assert [each.name for each in proposal_of(tmp_path, "bolt", guard(""), "APP_GUARD").guards] == ["E"]


RESPONSES = {
    bot: (
        bot,
        """
        none res.statusMessage = 'a'; res.status(429).json({ a: 1 });
        none res.sendStatus(404); res.header('a', 'b').send('a');
        delete rm('a'); res.status(500).end();
        delete res.status(await rm('a'));
        delete if (res) rm('a');
        delete if (!res.status) rm('a');
        delete if (typeof res.status !== 'function') rm('a');
        delete try { res.status(500); } catch { rm('a'); }
        unknown res.execute();""",
    )
    for bot in ("necord", "telegraf", "discord-nestjs")
}


@pytest.mark.parametrize(("bot", "effect", "body"), cases(RESPONSES))
def test_a_chat_command_has_no_http_response(tmp_path, bot, effect, body):
    code = f"@Catch() class E {{ async catch(e, host) {{ const res = host.switchToHttp().getResponse(); {body} }} }}"
    assert strongest(proposal_of(tmp_path, bot, code, "APP_FILTER")) == effect


THROWERS = {
    "thrower": (
        """
        none |
        none class Other { canActivate() { return true; } } | @UseGuards(Other)
        delete | @UseGuards(G)
        delete class Heir extends G {} | @UseGuards(Heir)
        delete @Injectable() class Both { constructor(private g: G) {} canActivate(c) { return this.g.canActivate(c); } } | @UseGuards(Both)
        delete function ask(g) { return g.canActivate(); } class Both { canActivate() { return ask(new G()); } } | @UseGuards(Both)
        delete const Staff = () => applyDecorators(UseGuards(G)); | @Staff()
        delete const Only = () => class { canActivate() { throw new Rare(); } }; | @UseGuards(Only())
        delete const Fails = () => (t, k, d) => { d.value = () => { throw new Rare(); }; }; | @Fails()
        delete const plain = { canActivate: () => new G().canActivate() }; | @UseGuards(plain)""",
    )
}


@pytest.mark.parametrize(("effect", "parts"), cases(THROWERS))
def test_a_filter_counts_where_its_exception_may_be_thrown(tmp_path, effect, parts):
    above, on_method = parts.split("|")
    code = f"""class Rare extends Error {{}} @Catch(Rare) class E {{ catch() {{ rm('a'); }} }}
      class G {{ canActivate() {{ throw new Rare(); }} }} {above}"""
    assert strongest(proposal_of(tmp_path, "necord", code, "APP_FILTER", on_method=on_method)) == effect


BOTH = "this.r.getAllAndOverride(KEY, [c.getHandler(), c.getClass()])"
OPEN = "const KEY = 'open'; const Open = (is = true) => SetMetadata(KEY, is);"
# An effect, more code, the decorators of the class, and those of the method.
METADATA = {
    "override": (
        OPEN,
        BOTH,
        """
        none | | @Open()
        none | @Open() |
        none | @Open(false) | @SetMetadata('open', true) @SetMetadata('other', false)
        none const Hook = () => applyDecorators(Open(), SetMetadata('a', 1)); | | @Hook()
        delete | |
        delete | | @SetMetadata('other', true)
        delete | @Open() | @Open(false)
        delete | | @Open(false) @Open()
        delete | | @Open(process.env.OPEN === 'yes')
        delete | @Open() | @SetMetadata(process.env.KEY, false)
        delete const Maybe = () => process.env.DEV ? Open() : SetMetadata('a', 1); | | @Maybe()
        delete const Maybe = () => applyDecorators(process.env.DEV ? Open() : SetMetadata('a', 1)); | | @Maybe()
        delete const Maybe = () => applyDecorators(...(process.env.DEV ? [Open()] : [])); | | @Maybe()
        delete function Maybe() { const all = []; if (process.env.DEV) all.push(Open()); return applyDecorators(...all); } | | @Maybe()
        delete const Maybe = () => (t, k, d) => { if (process.env.DEV) Open()(t, k, d); }; | | @Maybe()
        delete const Wrap = () => (t, k, d) => { const f = d.value; d.value = function (...a) { return f.apply(this, a); }; }; | | @Wrap() @Open()
        delete function close(f) { Reflect.defineMetadata(KEY, false, f); } | | @Open()
        unknown | @Open() | @lost()""",
    ),
    "handler": (OPEN, "this.r.get(KEY, c.getHandler())", "none | | @Open()\n delete | @Open() |"),
    "class": (OPEN, "this.r.get(KEY, c.getClass())", "delete | | @Open()\n none | @Open() |"),
    "symbol": (
        "const KEY = Symbol('open'); const TWIN = Symbol('open');",
        BOTH,
        "none | | @SetMetadata(KEY, true)\n delete | | @SetMetadata(TWIN, true)",
    ),
}


@pytest.mark.parametrize("bot", ["route", "necord"])
@pytest.mark.parametrize(("top", "test", "effect", "parts"), cases(METADATA))
def test_a_reflector_gives_the_metadata_that_is_surely_there(tmp_path, bot, top, test, effect, parts):
    above, on_class, on_method = parts.split("|")
    code = f"{top} {above} " + guard(f"if ({test}) return true; rm('a');")
    proposal = proposal_of(tmp_path, bot, code, "APP_GUARD", on_class=on_class, on_method=on_method)
    assert strongest(proposal) == effect


def test_one_guard_tells_handlers_apart(tmp_path):
    methods = [f"{'@Open()' * (n % 2)} @SlashCommand({{ name: 'c{n}' }}) c{n}() {{}}" for n in range(8)]
    source = f"""{IMPORTS} import {{ SlashCommand }} from 'necord'; {OPEN}
      function isOpen(r: Reflector, targets) {{ return r.getAllAndOverride(KEY, targets); }}
      {guard("if (!isOpen(this.r, [c.getHandler(), c.getClass()])) rm('a');")}
      @Injectable() @UseGuards(E) class Bot {{ {" ".join(methods)} }}"""
    found = commands(plan_of(tmp_path, source))
    assert [strongest(found[f"/c{n}"]) for n in range(8)] == ["delete", "none"] * 4
