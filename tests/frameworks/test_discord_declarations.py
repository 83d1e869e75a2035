"""Discord commands that are declared in pieces, or whose declaration cannot all be read."""

import pytest

from tests.bots import READ_ONLY, commands, forms, kinds, plan_of

IMPORTS = """
import { ApplicationCommandOptionType, Client, REST, SlashCommandBuilder, SlashCommandStringOption,
  SlashCommandSubcommandBuilder } from 'discord.js';
import { readFile, rm, writeFile } from 'fs/promises';
import { extend, words } from 'some-package';
"""
LAMP = "new SlashCommandBuilder().setName('lamp').setDescription('The lamp')"
SHOW = "(s) => s.setName('show').setDescription('Do show')"
LIGHT = "(s) => s.setName('light').setDescription('Do light')"
JSON_SHOW = "{ type: 1, name: 'show', description: 'Do show' }"
JSON_LIGHT = "{ type: ApplicationCommandOptionType.Subcommand, name: 'light', description: 'Do light' }"
SWITCH = """switch (i.options.getSubcommand()) {
  case 'show': return i.reply(await readFile('a'));
  case 'light': return writeFile('a', 'lit');
  default: return i.reply('No such thing.');
}"""
BOTH = {"/lamp show": "read_tool", "/lamp light": "write_tool"}


def lamp(root, declaration, body=SWITCH, others=None, members=""):
    source = f"""{IMPORTS} {declaration}
    @Injectable() export class Bot {{
      onModuleInit() {{ new Client({{}}).on('interactionCreate', (i) => this.handle(i)); }}
      async handle(i) {{
        if (i.commandName !== 'lamp') return;
        {body}
      }}
      {members}
    }}"""
    return plan_of(root, source, {name: IMPORTS + text for name, text in (others or {}).items()})


IN_PIECES = {
    "later statements": f"const b = {LAMP}; b.addSubcommand({SHOW}); b.addSubcommand({LIGHT});",
    "after a chain": f"const b = {LAMP}.addSubcommand({SHOW}); b.addSubcommand({LIGHT});",
    "in a function": f"""function make() {{
      const b = {LAMP}; b.addSubcommand({SHOW}); b.addSubcommand({LIGHT}); return b.toJSON(); }}""",
    "named later": f"""const b = new SlashCommandBuilder();
      b.setName('lamp'); b.addSubcommand({SHOW}).addSubcommand({LIGHT});""",
    "for of": f"""const b = {LAMP};
      for (const n of ['show', 'light']) b.addSubcommand((s) => s.setName(n).setDescription(`Do ${{n}}`));""",
    "forEach": f"""const b = {LAMP};
      [{JSON_SHOW}, {JSON_LIGHT}]
        .forEach((e) => b.addSubcommand((s) => s.setName(e.name).setDescription(e.description)));""",
    "a helper": f"""function add(to: SlashCommandBuilder, n: string) {{
        to.addSubcommand((s) => s.setName(n).setDescription('Do ' + n)); }}
      const b = {LAMP}; add(b, 'show'); add(b, 'light');""",
    "a helper's helper": f"""const add = (to, n) => to.addSubcommand((s) => s.setName(n).setDescription('Do ' + n));
      const fill = (to) => add(add(to, 'show'), 'light');
      export const body = [fill({LAMP}).toJSON()];""",
    "builders of their own": f"""
      const sub = (n) => new SlashCommandSubcommandBuilder().setName(n).setDescription('Do ' + n);
      const b = {LAMP}; b.addSubcommand(sub('show')); b.addSubcommand(() => sub('light'));""",
    "a field": f"""class Lamp {{ data = {LAMP};
      constructor() {{ this.data.addSubcommand({SHOW}); this.data.addSubcommand({LIGHT}); }} }}""",
    "a shared start": f"""const base = () => new SlashCommandBuilder().setDescription('Any');
      const all = [base().setName('fan').addSubcommand((s) => s.setName('spin')),
        base().setName('lamp').addSubcommand({SHOW}).addSubcommand({LIGHT})];""",
    "reduce": f"""const b = ['show', 'light']
      .reduce((to, n) => to.addSubcommand((s) => s.setName(n).setDescription('Do ' + n)), {LAMP});""",
    "Object.entries": f"""const b = {LAMP};
      for (const [n, text] of Object.entries({{ show: 'Do show', light: 'Do light' }}))
        b.addSubcommand((s) => s.setName(n).setDescription(text));""",
    "JSON, pushed to": f"""const c = {{ name: 'lamp', description: 'The lamp', options: [{JSON_SHOW}] }};
      c.options.push({JSON_LIGHT}); new REST().put('/commands', {{ body: [c] }});""",
    "JSON, of a list that is pushed to": f"""const options = []; options.push({JSON_SHOW}); options.push({JSON_LIGHT});
      const c = {{ name: 'lamp', description: 'The lamp', options }};""",
    "JSON, spread": f"""const more = [{JSON_LIGHT}];
      const c = {{ name: 'lamp', description: 'The lamp', options: [{JSON_SHOW}, ...more] }};""",
    "JSON, mapped": """const c = { name: 'lamp', description: 'The lamp',
      options: ['show', 'light'].map((name) => ({ type: 1, name, description: `Do ${name}` })) };""",
}


@pytest.mark.parametrize("declaration", IN_PIECES.values(), ids=IN_PIECES)
def test_a_declaration_in_pieces_is_read(tmp_path, declaration):
    plan = lamp(tmp_path, declaration)
    assert forms(plan) == BOTH
    assert "Do light" in commands(plan)["/lamp light"].model_dump_json()


def test_a_builder_is_added_to_in_another_file(tmp_path):
    others = {
        "src/lamp.ts": f"export const b = {LAMP}.addSubcommand({SHOW});",
        "src/light.ts": f"import {{ b as lamp }} from './lamp'; lamp.addSubcommand({LIGHT});",
    }
    plan = lamp(tmp_path, "", others=others)
    assert forms(plan) == BOTH
    assert "Do light" in commands(plan)["/lamp light"].model_dump_json()


UNREAD = {
    "none": "",
    "no subcommands": f"extend({LAMP});",
    "one of two": f"extend({LAMP}.addSubcommand({SHOW}));",
    "unknown names": f"const b = {LAMP}; for (const n of words()) b.addSubcommand((s) => s.setName(n));",
    "JSON": "const c = { name: 'lamp', description: 'The lamp', options: words() };",
    "JSON, in part": f"const c = {{ name: 'lamp', description: 'The lamp', options: [{JSON_SHOW}, ...words()] }};",
    "JSON, pushed to in a loop": """const c = { name: 'lamp', description: 'The lamp', options: [] };
      for (const name of ['show', 'light']) c.options.push({ type: 1, name, description: name });""",
}


@pytest.mark.parametrize("declaration", UNREAD.values(), ids=UNREAD)
def test_a_subcommand_that_the_declaration_lacks_is_a_tool(tmp_path, declaration):
    assert forms(lamp(tmp_path, declaration)) == BOTH


@pytest.mark.parametrize("declaration", ["", f"extend({LAMP});"], ids=["undeclared", "declared"])
@pytest.mark.parametrize(
    "body",
    [
        "if (i.options.getSubcommand(false)) await rm('a');",
        "if (i.options.getSubcommandGroup(false)) await rm('a');",
        "if (i.options.getSubcommand()?.endsWith('-all')) await rm('a');",
        "if (i.options.getSubcommand() === 'show') return i.reply('a'); await rm('a');",
    ],
)
def test_a_branch_whose_word_is_not_known_counts(tmp_path, declaration, body):
    assert kinds(commands(lamp(tmp_path, declaration, body))["/lamp"]) == {"delete"}


GROUPED = f"""
if (i.options.getSubcommandGroup(false) === 'timer') {{
  if (i.options.getSubcommand() === 'show') await writeFile('timer', 'seen');
  return;
}}
{SWITCH}"""


@pytest.mark.parametrize(
    "declaration",
    [
        "",
        f"extend({LAMP}.addSubcommand({SHOW}).addSubcommand({LIGHT}));",
        f"const b = {LAMP}; b.addSubcommandGroup((g) => {{ g.setName('timer'); g.addSubcommand({SHOW}); return g; }});",
        f"{LAMP}.addSubcommandGroup((g) => extend(g.setName('timer')));",
    ],
    ids=["undeclared", "lacking", "added later", "read as empty"],
)
def test_groups(tmp_path, declaration):
    assert forms(lamp(tmp_path, declaration, GROUPED)) == BOTH | {"/lamp timer show": "write_tool"}


def test_a_word_is_not_offered_in_a_group_that_the_handler_ignores(tmp_path):
    declaration = f"{LAMP}.addSubcommand({SHOW}).addSubcommandGroup((g) => g.setName('bulb').addSubcommand({LIGHT}));"
    assert forms(lamp(tmp_path, declaration)) == {"/lamp show": "read_tool", "/lamp bulb light": "write_tool"}


def test_a_method_that_a_computed_name_could_reach_is_no_subcommand(tmp_path):
    members = "show(i) { return i.reply('a'); } light() { return this.save(); } save() { return writeFile('a', 'b'); }"
    declaration = f"{LAMP}.addSubcommand({SHOW}).addSubcommand({LIGHT});"
    assert forms(lamp(tmp_path, declaration, "return this[i.options.getSubcommand()](i);", members=members)) == BOTH


@pytest.mark.parametrize(
    "declaration",
    [
        f"""const b = {LAMP}; b.addStringOption((o) => {{
          o.setName('colour'); o.setRequired(true);
          for (const value of ['red', 'blue']) o.addChoices({{ name: value, value }});
          return o; }});""",
        f"""const colour = new SlashCommandStringOption().setName('colour');
        colour.setRequired(true); colour.addChoices(...['red', 'blue'].map((value) => ({{ name: value, value }})));
        {LAMP}.addStringOption(colour);""",
        f"""function must(o) {{ o.setRequired(true); return o; }}
        const coloured = (b) => b.addStringOption((o) => must(o.setName('colour'))
          .addChoices({{ name: 'a', value: 'a' }})
          .setChoices({{ name: 'red', value: 'red' }}, {{ name: 'blue', value: 'blue' }}));
        coloured({LAMP});""",
    ],
    ids=["in the callback", "a builder of its own", "helpers"],
)
def test_options_and_choices_in_pieces(tmp_path, declaration):
    plan = lamp(tmp_path, declaration, "await writeFile('a', i.options.getString('colour'));")
    schema = commands(plan)["/lamp"].input_schema
    assert (schema["required"], schema["properties"]["colour"]["enum"]) == (["colour"], ["red", "blue"])


@pytest.mark.parametrize(
    ("declaration", "offered"),
    [
        (f"{LAMP}.addStringOption((o) => o.setName(words()));", {"room", "reset"}),
        ("const c = { name: 'lamp', description: 'The lamp', options: words() };", {"room", "reset"}),
        (f"extend({LAMP});", {"room"}),
    ],
)
def test_options_that_the_declaration_lacks(tmp_path, declaration, offered):
    body = "if (i.options.getBoolean('reset')) await rm(i.options.getString('room', true));"
    proposal = commands(lamp(tmp_path, declaration, body))["/lamp"]
    assert kinds(proposal) == {"delete"}
    assert set(proposal.input_schema["properties"]) & {"room", "reset"} == offered


def test_a_siblings_option_is_no_argument(tmp_path):
    declaration = f"""{LAMP}.addSubcommand({SHOW})
      .addSubcommand((s) => s.setName('light').addStringOption((o) => o.setName('room')));"""
    found = commands(lamp(tmp_path, declaration, f"const room = i.options.getString('room', true); {SWITCH}"))
    assert "room" not in found["/lamp show"].input_schema["properties"]


def test_another_commands_option_is_no_argument(tmp_path):
    declaration = f"{LAMP}; new SlashCommandBuilder().setName('fan').addStringOption((o) => o.setName('room'));"
    found = commands(lamp(tmp_path, declaration, "await rm(i.options.getString('room', true));"))
    assert "room" not in found["/lamp"].input_schema["properties"]


ROOM_AND_HOUR = "const room = LIST.find((o) => o.name === 'room'), hour = LIST.find((o) => o.name === 'hour');"
LIGHTS = "if (!room || !hour) return readFile('a'); await writeFile(room.value, hour.value);"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{ROOM_AND_HOUR} {LIGHTS}", {"/lamp": "write_tool"}),
        (
            "let room, hour;"
            "for (const o of LIST) { if (o.name === 'room') room = o; if (o.name === 'hour') hour = o; }" + LIGHTS,
            {"/lamp": "write_tool"},
        ),
        (
            "const room = (LIST[0].options ?? LIST).find((o) => o.name === 'room')?.value;"
            "if (LIST[0].name === 'show') return readFile(room); if (LIST[0].name === 'light') writeFile(room, 'a');",
            BOTH,
        ),
    ],
)
def test_an_option_that_a_route_looks_for_is_no_subcommand(tmp_path, body, expected):
    source = f"""{IMPORTS}
    @Controller('discord') export class Discord {{
      @Post('interactions') async take(@Body() body) {{
        if (body.type !== 2 || body.data.name !== 'lamp') return;
        {body.replace("LIST", "body.data.options")}
      }}
    }}"""
    assert forms(plan_of(tmp_path, source)) == expected


def test_an_interactions_route_has_the_subcommands_that_its_json_lacks(tmp_path):
    source = f"""{IMPORTS}
    const c = {{ name: 'lamp', description: 'The lamp', options: [{JSON_SHOW}, ...words()] }};
    @Controller('discord') export class Discord {{
      @Post('interactions') async take(@Body() body) {{
        if (body.type !== 2 || body.data.name !== 'lamp') return;
        if (body.data.options[0].name === 'show') return readFile('a');
        if (body.data.options[0].name === 'light') return writeFile('a', 'lit');
      }}
    }}
    @Module({{ controllers: [Discord] }}) export class AppModule {{}}"""
    assert forms(plan_of(tmp_path, source)) == BOTH


DECORATED = {
    "necord, a subcommand": """import { Context, SlashCommand } from 'necord';
      @Injectable() export class Bot { @SlashCommand({ name: 'lamp', options: words() })
        go(@Context() [i]) { if (i.options.getSubcommand() === 'drop') return rm('a'); } }""",
    "necord, an inherited option": """import { Options, SlashCommand, StringOption } from 'necord';
      class Dto extends extend() { @StringOption({ name: 'room' }) room: string; }
      @Injectable() export class Bot { @SlashCommand({ name: 'lamp' })
        go(@Options() dto: Dto) { if (dto.reset) return rm('a'); } }""",
    "necord, an unread decorator": """import { Options, SlashCommand, StringOption } from 'necord';
      class Dto { @StringOption({ name: 'room' }) room: string; @extend() reset: boolean; }
      @Injectable() export class Bot { @SlashCommand({ name: 'lamp' })
        go(@Options() dto: Dto) { if (dto.reset) return rm('a'); } }""",
    "discord-nestjs, a subcommand": """import { Command, Handler, IA } from '@discord-nestjs/core';
      @Command({ name: 'lamp' }) export class Lamp {
        @Handler() go(@IA() i) { if (i.options.getSubcommand() === 'drop') return rm('a'); } }""",
    "discord-nestjs, an unread decorator": """
      import { Command, Handler, IA, Param as Option } from '@discord-nestjs/core';
      class Dto { @Option({ name: 'room' }) room: string; @extend() reset: boolean; }
      @Command({ name: 'lamp' }) export class Lamp {
        @Handler() go(@IA() dto: Dto) { if (dto.reset) return rm('a'); } }""",
}


@pytest.mark.parametrize("source", DECORATED.values(), ids=DECORATED)
def test_what_decorators_were_not_read_to_declare_rules_out_no_branch(tmp_path, source):
    proposal = commands(plan_of(tmp_path, IMPORTS + source))["/lamp"]
    assert proposal.form not in READ_ONLY
    assert kinds(proposal) == {"delete"}
