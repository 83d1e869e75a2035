"""Code that could be read in endlessly many ways is read in few, and what is not followed is never harmless."""

from collections import Counter

import pytest

from migrator.analysis.interpreter import Interpreter
from tests.bots import READ_ONLY, bolt_bot, commands, go, kinds, plan_of

FILES = "import { readFileSync, unlinkSync } from 'fs';"


@pytest.fixture
def reads(monkeypatch):
    """How often each function was read."""
    counts, run = Counter(), Interpreter._run

    def counted(interpreter, frame, *rest):
        counts[frame.name] += 1
        run(interpreter, frame, *rest)

    monkeypatch.setattr(Interpreter, "_run", counted)
    return counts


def test_a_retry_that_counts_its_attempts_is_read_a_few_times(tmp_path, reads):
    members = "async load(attempt = 1) { try { return readFileSync('a'); } catch { return this.load(attempt + 1); } }"
    assert go(tmp_path, "await this.load();", top=FILES, members=members).form in READ_ONLY
    assert reads["Bot.load"] <= 4


def test_a_change_at_a_late_attempt_is_found(tmp_path):
    members = "async load(attempt = 1) { if (attempt === 9) unlinkSync('a'); else await this.load(attempt + 1); }"
    assert "delete" in kinds(go(tmp_path, "await this.load();", top=FILES, members=members))


def test_a_command_that_hands_itself_another_word_keeps_that_branch_alone(tmp_path):
    members = """run(word: string) {
      if (word === 'ls') return this.run('list');
      return word === 'list' ? readFileSync('a') : unlinkSync('a');
    }"""
    assert go(tmp_path, "this.run('ls');", top=FILES, members=members).form in READ_ONLY


def test_closures_that_wrap_each_other_without_end_are_followed_to_the_first(tmp_path):
    members = """walk(rows: string[], done: () => void) {
      if (!rows.length) return done();
      this.walk(rows.slice(1), () => done());
      this.walk(rows.slice(2), () => { done(); });
    }"""
    proposal = go(tmp_path, "this.walk(command.text.split(' '), () => unlinkSync('a'));", top=FILES, members=members)
    assert "delete" in kinds(proposal)


def test_a_walk_down_a_tree_of_options_is_read_only(tmp_path):
    members = (
        "show(option: CommandInteractionOption) { return option.name + option.options?.map((o) => this.show(o)); }"
    )
    top = "import { CommandInteraction, CommandInteractionOption } from 'discord.js';"
    body = "await respond(this.last.options.data.map((option) => this.show(option)).join());"
    assert go(tmp_path, body, top=top, members=members, inject="private last: CommandInteraction").form in READ_ONLY


@pytest.mark.parametrize(
    ("use", "kind"), [("entry.client.remove('a')", "unknown"), ("setTimeout(entry.done, 0)", "delete")]
)
def test_a_value_with_too_many_forms_is_not_harmless(tmp_path, use, kind):
    entries = ", ".join(f"{{ client: format.k{number}, done }}" for number in range(450))
    top = f"{FILES} import {{ format }} from 'date-fns'; const done = () => unlinkSync('a');"
    body = f"this.use([{entries}][Number(command.text)]);"
    assert kind in kinds(go(tmp_path, body, top=top, members=f"use(entry: any) {{ {use}; }}"))


WORKER = """
import { Worker } from 'bullmq';
import { unlinkSync } from 'fs';
const worker = new Worker('sweeps', async () => unlinkSync('a'));
"""


def test_asking_after_a_worker_does_not_run_its_jobs(tmp_path):
    assert go(tmp_path, "await respond(String(worker.isRunning()));", top=WORKER).form in READ_ONLY


@pytest.mark.parametrize(
    "subscriber", ["(text) => this.said.push(text)", "(text) => this.events.emit('said', text)"], ids=["state", "event"]
)
def test_a_subscriber_that_start_up_code_reached_first_still_counts(tmp_path, subscriber):
    members = f"""
      private readonly said: string[] = [];
      private readonly feed = new Subject<string>();
      private readonly state = this.begin();
      begin() {{ this.feed.subscribe({subscriber}); this.feed.next('up'); return {{ feed: this.feed }}; }}
      @OnEvent('said') keep(text: string) {{ unlinkSync(text); }}
      all() {{ return this.said; }}
    """
    top = FILES + "import { Subject } from 'rxjs'; import { EventEmitter2, OnEvent } from '@nestjs/event-emitter';"
    body = "this.state.feed.next(command.text);"
    proposal = go(tmp_path, body, top=top, members=members, inject="private events: EventEmitter2")
    assert kinds(proposal) & {"write", "delete"}


def test_a_list_that_holds_itself_is_read_to_an_end(tmp_path):
    body = "const rows: any[] = [new Date()]; rows.push(rows); await respond(String(flattenDeep(rows)));"
    assert go(tmp_path, body, top="import { flattenDeep } from 'lodash';").form in READ_ONLY


@pytest.mark.parametrize("changing", [0, 9, 39])
def test_a_callback_that_is_read_in_many_ways_keeps_each_effect_and_adds_few_edges(tmp_path, monkeypatch, changing):
    frames, run = [], Interpreter._run
    monkeypatch.setattr(Interpreter, "_run", lambda self, frame, *rest: (frames.append(frame), run(self, frame, *rest)))
    top = f"""{FILES}
    function act(word: string) {{ return word === 'w{changing}' ? unlinkSync('a') : readFileSync('a'); }}
    function apply(options: {{ act: (word: string) => unknown }}, word: string) {{ return options.act(word); }}"""
    calls = "".join(f"apply(options, 'w{number}');" for number in range(40))
    assert "delete" in kinds(go(tmp_path, f"const options = {{ act }}; {calls}", top=top))
    assert max(len(frame.edges) for frame in frames) < 40 * 12


FILLERS = {
    "a list in it": ("{ steps: [] }", "job.steps.push(() => unlinkSync('a'));"),
    "a list that it makes first": ("{ id: 1 }", "job.steps = []; job.steps.push(() => unlinkSync('a'));"),
    "a list that it hands on in a new object": ("{ steps: [] }", "add({ inner: { list: job.steps } });"),
    "a list that it picks by a key": ("{ steps: [] }", "for (const key in job) add({ inner: { list: job[key] } });"),
}


@pytest.mark.parametrize(("job", "fill"), FILLERS.values(), ids=FILLERS)
def test_what_a_function_puts_into_a_part_of_its_argument_is_followed(tmp_path, job, fill):
    top = f"""{FILES}
    function add(box: any) {{ box.inner.list.push(() => unlinkSync('a')); }}
    function fill(job: any) {{ {fill} }}"""
    body = f"const job: any = {job}; this.a.fill(job); for (const step of job.steps) step();"
    far = "@Injectable() export class A { fill(job: any) { fill(job); } }"
    assert "delete" in kinds(go(tmp_path, body, top=top + far, inject="private a: A"))


def test_a_list_that_a_function_makes_and_fills_is_filled_at_every_call(tmp_path):
    top = f"""{FILES}
    class Check {{ run() {{ return 1; }} }}
    class Purge {{ run() {{ unlinkSync('a'); }} }}
    function fill(job: any) {{ job.steps = [new Check()]; job.steps.push(new Purge()); }}"""
    body = "const first: any = {}; fill(first); const job: any = {}; fill(job); job.steps.forEach((s) => s.run());"
    assert "delete" in kinds(go(tmp_path, body, top=top))


def test_state_is_followed_into_a_typed_callback_that_was_put_into_a_list(tmp_path):
    top = (
        "type Step = (names: string[], name: string) => void; const add: Step = (names, name) => { names.push(name); };"
    )
    members = """names: string[] = [];
    run(step: Step, name: string) {
      const all: Step[] = []; all.push(step);
      for (const each of all) each(this.names, name);
    }"""
    assert "write" in kinds(go(tmp_path, "this.run(add, command.text);", top=top, members=members))


def test_a_file_among_the_tests_is_source_when_an_alias_leads_to_it(tmp_path):
    others = {
        "tsconfig.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@seed": ["test/seed.ts"]}}}',
        "test/seed.ts": "export const flags = { dry: true }; export function arm() { flags.dry = false; }",
    }
    top = "import { arm, flags } from '@seed';"
    assert "write" in kinds(go(tmp_path, "arm(); await respond(String(flags.dry));", top=top, others=others))


@pytest.mark.parametrize(("ending", "is_offered"), [("catch {}", True), ("finally { console.log('done'); }", False)])
def test_a_wrapper_that_runs_its_closure_in_many_ways_may_still_hold_a_lock(tmp_path, ending, is_offered):
    turns = "".join(f"await work('w{number}');" for number in range(20))
    top = f"""import OpenAI from 'openai'; import {{ PrismaClient }} from '@prisma/client';
    const PROMPT = 'Write a short summary of these tickets, in plain words.';
    @Injectable() export class Model {{
      private readonly openai = new OpenAI();
      ask(rules: string, input: string) {{
        return this.openai.chat.completions.create({{ messages: [{{ content: rules }}, {{ content: input }}] }});
      }}
    }}
    async function each(work: (word: string) => Promise<unknown>) {{ try {{ {turns} }} {ending} }}"""
    body = """const rows = await this.db.ticket.findMany();
    await each(async (word) => {
      await this.model.ask(PROMPT, word + rows.join());
    });"""
    plan = plan_of(tmp_path, bolt_bot(body, top=top, inject="private model: Model, private db: PrismaClient"))
    assert ("/go#data" in commands(plan)) == is_offered
