"""necord and discord-nestjs."""

import pytest

from tests.bots import commands, forms, kinds, plan_of

NECORD = """
import { Button, Context, createCommandGroupDecorator, IntegerOption, MemberOption, MessageCommand, Modal, On, Options,
  SlashCommand, StringOption, StringSelect, Subcommand, TextCommand, UserCommand, UserOption } from 'necord';
import { ButtonBuilder, GuildMember, ModalBuilder, PermissionFlagsBits, StringSelectMenuBuilder, User }
  from 'discord.js';
import { rm, writeFile } from 'fs/promises';
class Who { @MemberOption({ name: 'who' }) who: GuildMember; @UserOption({ name: 'user' }) user: User; }
"""
NESTJS = """
import { Choice, Command, Handler, IA, InteractionEvent, Param as Option, ParamType, Payload, SubCommand, UseGroup }
  from '@discord-nestjs/core';
import { ApplicationCommandType, CommandInteraction } from 'discord.js';
import { rm, writeFile } from 'fs/promises';
"""


def necord(body, members=""):
    return f"""{NECORD} @Injectable() export class Bot {{
      @SlashCommand({{ name: 'go', description: 'Go' }})
      async go(@Context() [i], @Options() dto: Who) {{ {body} }}
      {members}
    }}"""


def test_necord_groups_have_up_to_three_levels(tmp_path):
    source = """
    const Notes = createCommandGroupDecorator({ name: 'notes', description: 'Notes' });
    @Notes() export class Top { @Subcommand({ name: 'list' }) list(@Context() [i]) { return i.reply('a'); } }
    @Notes({ name: 'tags' }) export class Tags { @Subcommand({ name: 'add' }) add() { return writeFile('a', 'b'); } }"""
    assert forms(plan_of(tmp_path, NECORD + source)) == {"/notes list": "read_tool", "/notes tags add": "write_tool"}


def test_stacked_decorators_are_aliases(tmp_path):
    source = """@Injectable() export class Bot {
      @SlashCommand({ name: 'note' }) @SlashCommand({ name: 'memo' }) note() { return writeFile('a', 'b'); }
    }"""
    [proposal] = commands(plan_of(tmp_path, NECORD + source)).values()
    assert {each.command for each in proposal.commands} == {"/note", "/memo"}


def test_options_with_inheritance_choices_and_limits(tmp_path):
    source = """
    enum Size { Small = 's', Large = 'l' }
    class Paged { @IntegerOption({ name: 'page', description: 'Page', min_value: 1, max_value: 9 }) page?: number; }
    class Query extends Paged {
      @StringOption({ name: 'size', required: true,
        choices: Object.entries(Size).map(([name, value]) => ({ name, value })) })
      size: Size;
    }
    @Injectable() export class Bot {
      @SlashCommand({ name: 'find',
        defaultMemberPermissions: PermissionFlagsBits.BanMembers | PermissionFlagsBits.KickMembers })
      find(@Context() [i], @Options() { page, size }: Query) { return i.reply(page + size); }
    }"""
    proposal = commands(plan_of(tmp_path, NECORD + source))["/find"]
    page, size = (proposal.input_schema["properties"][name] for name in ("page", "size"))
    assert (page["type"], page["minimum"], page["maximum"], size["enum"]) == ("integer", 1, 9, ["s", "l"])
    assert proposal.input_schema["required"] == ["size"]
    assert [each.requires for each in proposal.guards] == [["BanMembers", "KickMembers"]]


def test_options_that_the_decorator_lists(tmp_path):
    source = """@Injectable() export class Bot {
      @SlashCommand({ name: 'say', options: [{ name: 'words', description: 'Words', type: 3, required: true }] })
      say(@Context() [i]) { return i.reply(i.options.getString('words')); }
    }"""
    assert commands(plan_of(tmp_path, NECORD + source))["/say"].input_schema["required"] == ["words"]


def test_context_menus_text_commands_and_events_are_no_commands(tmp_path):
    members = """@UserCommand({ name: 'Avatar' }) a() {} @MessageCommand({ name: 'Quote' }) b() {}
    @TextCommand({ name: 'old' }) c() {} @On('messageCreate') d() { return rm('a'); }"""
    assert forms(plan_of(tmp_path, necord("", members))) == {"/go": "read_tool"}


@pytest.mark.parametrize(
    ("body", "effects"),
    [
        ("await i.deferReply(); await i.editReply('a'); await i.followUp('b'); await i.deleteReply();", set()),
        ("const m = await i.reply({ fetchReply: true }); await m.react('a'); await m.edit('b');", set()),
        ("await i.user.send('a');", set()),
        ("await i.reply(dto.user.displayAvatarURL() + dto.who.roles.cache.map((r) => r.name).join());", set()),
        ("await dto.user.send('a');", {"send"}),
        ("await i.options.getUser('user').send('a');", {"send"}),
        ("await i.options.get('user').user.send('a');", {"send"}),
        ("await i.member.roles.add('1');", {"send"}),
        ("await i.guild.members.cache.get(dto.user.id).timeout(5);", {"send"}),
        ("await i.client.channels.cache.get('1').send('a');", {"send"}),
        ("const m = await i.reply({ fetchReply: true }); await m.pin();", {"send"}),
        ("await dto.who.kick();", {"delete"}),
        ("await i.channel.bulkDelete(5);", {"delete"}),
        ("i.channel.createMessageComponentCollector().on('collect', (c) => c.member.roles.add('1'));", {"send"}),
        ("i.channel.createMessageCollector({ max: 1 }).on('collect', (m) => m.delete());", {"delete"}),
    ],
)
def test_a_reply_is_told_from_a_send(tmp_path, body, effects):
    assert kinds(commands(plan_of(tmp_path, necord(body)))["/go"]) == effects


LISTENERS = """
@Modal('edit/:id') edit() { return writeFile('a', 'b'); }
@StringSelect('pick') pick() { return writeFile('a', 'b'); }
@Button('drop/:id') drop() { return rm('a'); }"""


@pytest.mark.parametrize(
    ("shown", "effects"),
    [
        ("new ModalBuilder().setCustomId(`edit/${i.id}`)", [("write", "main")]),
        ("new StringSelectMenuBuilder().setCustomId('pick')", [("write", "main")]),
        ("new ButtonBuilder().setCustomId('drop/' + i.id)", [("delete", "after_approval")]),
        ("new ButtonBuilder({ customId: 'drop/1' })", [("delete", "after_approval")]),
        ("{ type: 2, custom_id: 'drop/1' }", [("delete", "after_approval")]),
        ("new ButtonBuilder().setCustomId('next')", []),
    ],
)
def test_a_component_is_followed_by_its_id(tmp_path, shown, effects):
    proposal = commands(plan_of(tmp_path, necord(f"await i.reply({{ components: [{shown}] }});", LISTENERS)))["/go"]
    assert [(each.kind, each.role) for each in proposal.effects] == effects


@pytest.mark.parametrize(
    "handler",
    [
        "handler(@Payload() dto: Note, { interaction }) { return writeFile('a', dto.text); }",
        "@Handler() onNote(@InteractionEvent() dto: Note) { return writeFile('a', dto.text); }",
        "@Handler() onNote(@IA() dto: Note, @IA() i: CommandInteraction) { return writeFile(i.user.id, dto.text); }",
    ],
    ids=["versions 3 and 4", "version 5", "version 5 with the short decorator"],
)
def test_discord_nestjs_handlers_and_options(tmp_path, handler):
    source = f"""
    enum Colour {{ Red, Blue }}
    class Note {{
      @Option({{ name: 'words', description: 'Words', required: true }}) text: string;
      @Choice(Colour) @Option({{ description: 'Colour', type: ParamType.INTEGER }}) colour: Colour;
    }}
    @Command({{ name: 'note', description: 'Note' }}) export class NoteCommand {{ {handler} }}"""
    proposal = commands(plan_of(tmp_path, NESTJS + source))["/note"]
    assert proposal.form == "write_tool"
    assert proposal.input_schema["required"] == ["words"]
    assert proposal.input_schema["properties"]["colour"]["enum"] == [0, 1]


def test_discord_nestjs_include_lists_and_groups(tmp_path):
    source = """
    @SubCommand({ name: 'list' }) export class List { @Handler() run() { return 'a'; } }
    @SubCommand({ name: 'drop' }) export class Drop { @Handler() run() { return rm('a'); } }
    @SubCommand({ name: 'forgotten' }) export class Forgotten { @Handler() run() { return rm('a'); } }
    @Command({ name: 'notes', include: [List, UseGroup({ name: 'tags' }, Drop)] })
    export class Notes { @Handler() run() { return 'Pick one'; } }
    @Command({ name: 'Avatar', type: ApplicationCommandType.User }) export class Avatar { @Handler() run() {} }"""
    assert forms(plan_of(tmp_path, NESTJS + source)) == {"/notes list": "read_tool", "/notes tags drop": "write_tool"}


def test_one_subcommand_class_in_two_groups(tmp_path):
    source = """
    @SubCommand({ name: 'all' }) export class All {
      @Handler() run(@IA() i) { return i.options.getSubcommandGroup() === 'drop' ? rm('a') : 'none'; }
    }
    @Command({ name: 'notes', include: [UseGroup({ name: 'list' }, All), UseGroup({ name: 'drop' }, All)] })
    export class Notes {}"""
    assert forms(plan_of(tmp_path, NESTJS + source)) == {
        "/notes list all": "read_tool",
        "/notes drop all": "write_tool",
    }


@pytest.mark.parametrize(
    ("shown", "effects"),
    [("'drop'", {"delete"}), ("'next'", set()), ("`page-${i.id}`", set()), ("`keep-${i.id}`", {"write"})],
)
def test_a_listener_of_every_interaction_counts_by_its_branch(tmp_path, shown, effects):
    listener = """@On('interactionCreate') any(@Context() [i]) {
      if (i.isChatInputCommand()) return;
      if (i.customId === 'drop') return rm('a');
      if (i.customId.startsWith('keep-')) return writeFile('a', 'b');
    }"""
    plan = plan_of(tmp_path, necord(f"new ButtonBuilder().setCustomId({shown});", listener))
    assert kinds(commands(plan)["/go"]) == effects


def test_a_listener_of_every_interaction_runs_beside_a_command_and_may_have_its_own(tmp_path):
    listener = """@On('interactionCreate') any(@Context() [i]) {
      if (i.commandName === 'go') return writeFile('a', 'b');
      if (i.commandName === 'tidy') return rm('a');
    }"""
    proposals = commands(plan_of(tmp_path, necord("", listener)))
    assert {name: kinds(each) for name, each in proposals.items()} == {"/go": {"write"}, "/tidy": {"delete"}}


def test_a_home_made_wrapper_of_a_frameworks_decorator(tmp_path):
    wrapper = """import { SlashCommand } from 'necord';
    export class Staff { canActivate() { return true; } }
    export const StaffCommand = (name: string) => applyDecorators(SlashCommand({ name }), UseGuards(Staff));"""
    source = """import { StaffCommand } from './staff';
    @Injectable() export class Bot { @StaffCommand('go') go([i]) { return i.channel.delete(); } }"""
    proposal = commands(plan_of(tmp_path, source, {"src/staff.ts": wrapper}))["/go"]
    assert proposal.form == "action"
    assert [each.name for each in proposal.guards] == ["Staff"]


def test_a_home_made_decorator_that_sets_discord_nestjs_metadata(tmp_path):
    wrapper = """import { COMMAND_DECORATOR } from '@discord-nestjs/core';
    export const Slash = (options) => (made) => {
      options.include ??= [];
      Reflect.defineMetadata(COMMAND_DECORATOR, options, made.prototype);
    };"""
    source = """import { Slash } from './slash';
    @Slash({ name: 'go' }) export class Go { handler(i) { return i.channel.delete(); } }"""
    assert forms(plan_of(tmp_path, source, {"src/slash.ts": wrapper})) == {"/go": "action"}


PLAIN = """
import { Client, Events, SlashCommandBuilder } from 'discord.js'; import { readFile, writeFile } from 'fs/promises';
const declared = [
  new SlashCommandBuilder().setName('show').setDescription('Show the note'),
  new SlashCommandBuilder().setName('note').setDescription('Keep a note')
    .addStringOption((o) => o.setName('words').setDescription('What to keep').setRequired(true))
    .addIntegerOption((o) => o.setName('days').setDescription('How long').setMinValue(1)),
];
@Injectable() export class Bot {
  private client = new Client({ intents: [] });
  onModuleInit() { this.client.on(%s, (i) => this.handle(i)); }
  async handle(i) {
    if (!i.isChatInputCommand()) return;
    switch (i.commandName) {
      case 'show': return i.reply(await readFile('a'));
      case 'note': return writeFile('a', i.options.getString('words'));
    }
  }
}"""


def test_plain_discord_js_subcommands(tmp_path):
    source = """import { Client, SlashCommandBuilder } from 'discord.js'; import { rm } from 'fs/promises';
    new SlashCommandBuilder().setName('notes')
      .addSubcommand((c) => c.setName('list')).addSubcommand((c) => { return c.setName('drop'); });
    new Client({}).on('interactionCreate', (i) => (i.options.getSubcommand() === 'drop' ? rm('a') : i.reply('a')));"""
    assert forms(plan_of(tmp_path, source)) == {"/notes list": "read_tool", "/notes drop": "write_tool"}


@pytest.mark.parametrize("event", ["'interactionCreate'", "Events.InteractionCreate"])
def test_plain_discord_js(tmp_path, event):
    plan = plan_of(tmp_path, PLAIN % event)
    assert forms(plan) == {"/show": "read_tool", "/note": "write_tool"}
    schema = commands(plan)["/note"].input_schema
    assert (schema["required"], schema["properties"]["days"]["minimum"]) == (["words"], 1)


def test_a_commands_settings_are_read_though_a_field_of_their_name_is_assigned_elsewhere(tmp_path):
    source = f"""{NECORD}
      const SETTINGS = {{ colour: {{ name: 'colour', description: 'Show it' }} }};
      export function paint(row) {{ row.colour = 'red'; }}
      @Injectable() export class Bot {{ @SlashCommand(SETTINGS.colour) show(@Context() [i]) {{ i.reply('Red'); }} }}"""
    assert forms(plan_of(tmp_path, source)) == {"/colour": "read_tool"}
