import pytest

from migrator.plan.decisions import Decisions
from migrator.plan.errors import DecisionError
from migrator.scan import Scanner
from tests.bots import plan_of
from tests.scan.desk import by_id, plan_in

BOT = """
import { Injectable, Module } from '@nestjs/common';
import { Cron } from '@nestjs/schedule';
import { PrismaClient } from '@prisma/client';
import { App } from '@slack/bolt';
import { spawn } from 'node:child_process';
import { rhyme } from 'rhymer';

const POEM_PROMPT = 'Write a short poem about the topic, in plain words.';

@Injectable()
export class Journal {
  constructor(private readonly db: PrismaClient) {}
  async around<T>(work: (note: () => Promise<void>) => Promise<T>): Promise<T> {
    await this.db.entry.create({ data: {} });
    return work(async () => { await this.db.entry.update({}); });
  }
}
@Injectable()
export class ModelGateway {
  ask(prompt: string, topic: string) { return this.start([prompt, topic]); }
  private start(parts: string[]) { return spawn('assistant', parts); }
}
@Injectable()
export class Bot {
  constructor(
    private readonly app: App, private readonly db: PrismaClient,
    private readonly journal: Journal, private readonly model: ModelGateway,
  ) {}
  onModuleInit() {
    this.app.command('/count', () => this.count());
    this.app.command('/first', () => this.first());
    this.app.command('/wipe', () => this.journal.around(() => this.db.note.deleteMany()));
    this.app.command('/poem', ({ command }) => this.model.ask(POEM_PROMPT, command.text));
    this.app.command('/ode', async () => this.model.ask(POEM_PROMPT, await this.db.note.findFirst()));
    this.app.command('/rhyme', ({ command, ack }) => ack(rhyme(command.text)));
  }
  private count() { return this.journal.around(() => this.db.note.count()); }
  private first() { return this.journal.around(async (note) => { await note(); return this.db.note.findFirst(); }); }
}
@Injectable()
export class Sweeper {
  constructor(private readonly db: PrismaClient) {}
  @Cron('0 0 * * *') sweep() { return this.db.note.deleteMany(); }
}
@Module({ providers: [Bot, Journal, ModelGateway] }) export class BotModule {}
@Module({ providers: [Sweeper] }) export class SweepModule {}
@Module({ imports: [BotModule, SweepModule] }) export class AppModule {}
"""
FILES = {"src/bot.ts": BOT}
ANSWERS = {
    "Journal.around": {"treat_as": "bookkeeping", "reason": "a journal"},
    "ModelGateway.ask": {"treat_as": "llm", "reason": "a model's client"},
    "rhymer": {"treat_as": "pure", "reason": "a dictionary"},
}


def forms(plan):
    return {each.id: each.form for each in plan.proposals if each.variant_of is None}


def test_one_question_for_each_cause_with_what_its_answer_changes(tmp_path):
    questions = plan_in(tmp_path, FILES).questions
    assert {each.id: (each.choices[0].treat_as, each.choices[0].changes) for each in questions} == {
        "Journal.around": ("bookkeeping", {"/count": "read_tool", "/first": "read_tool"}),
        "ModelGateway.ask": ("llm", {"/poem": "skill", "/ode": "read_tool"}),
        "rhymer": ("pure", {"/rhyme": "read_tool"}),
    }
    assert questions[0].text == (
        "`Journal.around` writes `entry` for 3 proposals. Is that bookkeeping? 2 would become read-only."
    )
    assert questions[-1].id == "rhymer"


def test_answers_hold_but_hide_no_closure(tmp_path):
    plan = plan_in(tmp_path, FILES, calls=ANSWERS)
    assert plan.questions == []
    assert forms(plan) == {
        "/count": "read_tool", "/first": "read_tool", "/wipe": "write_tool",
        "/poem": "skill", "/ode": "read_tool", "/rhyme": "read_tool",
    }  # fmt: skip
    assert {(each.kind, each.role) for each in by_id(plan)["/wipe"].effects} == {
        ("write", "bookkeeping"),
        ("delete", "main"),
    }
    assert {each.id: each.softens for each in plan.answers}["rhymer"] == ["/rhyme"]


def test_a_skill_has_its_prompt_and_a_tool_with_data_is_offered_in_halves(tmp_path):
    proposals = by_id(plan_in(tmp_path, FILES, calls=ANSWERS))
    assert [(each.name, each.text[:18]) for each in proposals["/poem"].material.prompts] == [
        ("POEM_PROMPT", "Write a short poem")
    ]
    assert [(proposals[id].form, proposals[id].included) for id in ("/ode#data", "/ode#skill")] == [
        ("read_tool", False),
        ("skill", False),
    ]


def test_a_prompt_file_is_no_live_data(tmp_path):
    source = BOT.replace("ask(POEM_PROMPT, command.text)", "ask(readFileSync(`${__dirname}/poem.md`), command.text)")
    files = {"src/bot.ts": f"import {{ readFileSync }} from 'fs';{source}", "src/poem.md": "Write a sonnet."}
    poem = by_id(plan_in(tmp_path, files, calls=ANSWERS))["/poem"]
    assert (poem.form, [each.text for each in poem.material.prompts]) == ("skill", ["Write a sonnet."])


def test_an_answer_that_softens_needs_a_reason_and_one_that_agrees_closes_the_question(tmp_path):
    with pytest.raises(DecisionError) as raised:
        plan_in(tmp_path, FILES, calls={"rhymer": {"treat_as": "pure"}})
    assert raised.value.keys == ("calls", "rhymer", "reason")
    plan = plan_in(tmp_path, FILES, calls={"rhymer": {"treat_as": "send"}, "Journal.around": {}})
    assert [each.id for each in plan.questions] == ["ModelGateway.ask"]
    assert forms(plan)["/count"] == "write_tool"


def test_a_modules_form_is_its_strongest_proposal_or_job(tmp_path):
    modules = plan_in(tmp_path, FILES).modules
    assert {each.name: each.form for each in modules} == {
        "AppModule": None,
        "BotModule": "action",
        "SweepModule": "write_tool",
    }
    assert [(job.name, job.kind) for each in modules for job in each.jobs] == [("Sweeper.sweep", "cron")]


def shop(body, members="", top=""):
    return {
        "src/bot.ts": f"""
import {{ Injectable, Module }} from '@nestjs/common'; import {{ App }} from '@slack/bolt'; import axios from 'axios';
import {{ PrismaClient }} from '@prisma/client'; import {{ Pool }} from 'pg'; import {{ Ledger }} from 'ledgerly';
{top}
@Injectable() export class Bot {{
  constructor(private app: App, private db: PrismaClient, private pool: Pool, private ledger: Ledger) {{}}
  onModuleInit() {{ this.app.command('/go', () => this.go()); {members} }}
  async go() {{ {body} }}
}}
@Module({{ providers: [Bot] }}) export class AppModule {{}}"""
    }


def answer(*keys, treat_as="pure"):
    return {key: {"treat_as": treat_as, "reason": "true"} for key in keys}


@pytest.mark.parametrize(
    ("body", "key"),
    [
        (
            "await axios.post('https://example.com/find/T0K3N'); await this.db.note.create({});",
            "POST example.com/find/*",
        ),
        ("await this.pool.query('INSERT INTO note VALUES (slug($1))');", "slug"),
    ],
)
def test_an_answer_covers_one_call_and_a_stored_one_the_whole_method(tmp_path, body, key):
    assert [each.id for each in plan_in(tmp_path, shop(body)).questions] == [f"Bot.go -> {key}"]
    assert forms(plan_in(tmp_path, shop(body), calls=answer(f"Bot.go -> {key}")))["/go"] == "write_tool"
    assert forms(plan_in(tmp_path, shop(body), calls=answer("Bot.go")))["/go"] == "read_tool"
    assert plan_in(tmp_path, shop(body), calls={"Bot.go": {}}).questions == []


def test_the_calls_of_a_package_are_asked_about_apart(tmp_path):
    files = shop("await this.ledger.list();", "this.app.command('/drop', () => this.ledger.drop());")
    plan = plan_in(tmp_path, files, calls=answer("ledgerly -> Ledger.list", treat_as="fetch"))
    assert forms(plan) == {"/go": "read_tool", "/drop": "action"}
    assert [each.id for each in plan.questions] == ["ledgerly -> Ledger.drop"]


def test_bookkeeping_covers_only_the_writes(tmp_path):
    top = "const track = async (db) => { await db.log.create({}); await db.note.deleteMany(); };"
    files = shop("await track(this.db);", "this.app.command('/too', () => track(this.db));", top)
    assert [each.id for each in plan_in(tmp_path, files).questions] == ["track (writes)"]
    effects = by_id(plan_in(tmp_path, files, calls=answer("track (writes)", treat_as="bookkeeping")))["/go"].effects
    assert {(each.kind, each.role) for each in effects} == {("write", "bookkeeping"), ("delete", "main")}


def test_questions_count_only_included_proposals(tmp_path):
    left_out = {"/count": {"include": False}, "/rhyme": {"include": False}}
    questions = {each.id: each for each in plan_in(tmp_path, FILES, proposals=left_out).questions}
    assert questions["Journal.around"].text.endswith("for 2 proposals. Is that bookkeeping? 1 would become read-only.")
    assert questions["Journal.around"].choices[0].changes == {"/first": "read_tool"}
    assert [(key, each.deferred) for key, each in questions.items()][-1] == ("rhymer", True)


@pytest.mark.parametrize("extent", ["whole", "plugin", "interfaces"])
def test_a_reason_is_needed_even_where_only_a_variant_looks_safer(tmp_path, extent):
    source = """
    import { execSync } from 'child_process';
    import { BooleanOption, Context, Options, SlashCommand } from 'necord';
    import { rhyme } from 'rhymer';
    class Flags { @BooleanOption({ name: 'apply', description: 'Apply' }) apply: boolean; }
    @Injectable() export class Bot {
      @SlashCommand({ name: 'sync', description: 'Sync' })
      async sync(@Context() [i], @Options() { apply }: Flags) { rhyme('a'); if (apply) execSync('a'); i.reply('ok'); }
    }"""
    plan_of(tmp_path, source)
    with pytest.raises(DecisionError, match="/sync#no_apply look safer"):
        Scanner(tmp_path).plan(Decisions(version=1, calls={"rhymer": {"treat_as": "pure"}}), extent=extent)
