"""An object from `ModuleRef.create` is new, and what is injected into it is not."""

# A case is one line of TypeScript, however long.
# ruff: noqa: E501

import pytest

from tests.bots import go
from tests.effects.spellings import cases, strongest

TOP = """import { rm } from 'fs/promises'; import { ModuleRef } from '@nestjs/core'; import Redis from 'ioredis';
const ALL: string[] = []; export const all = () => ALL.join();
@Injectable() export class Stock { items: string[] = []; redis = new Redis(); list() { return this.items; } add(a) { this.items.push(a); } client() { return this.redis; } }"""
PAGE = "@Injectable() export class Page { rows: string[] = []; text() { return this.rows.join(); } %s }"
MEMBERS = {
    "members": (
        """
        none fill(a) { this.rows = [a]; }
        none fill(a) { this.rows.push(a); }
        none constructor(private stock: Stock) {} fill(a) { this.rows = [...this.stock.list(), a]; }
        delete constructor() { rm('a'); } fill(a) {}
        write fill(a) { ALL.push(a); }
        write static last = ''; static show() { return Page.last; } fill(a) { Page.last = a; }
        write private shared = ALL; fill(a) { this.shared.push(a); }
        write constructor(private stock: Stock) {} fill(a) { this.stock.add(a); }
        write constructor(private stock: Stock) {} fill(a) { this.stock.items.push(a); }
        write constructor(private stock: Stock) {} fill(a) { this.rows = this.stock.list(); this.rows.push(a); }
        write constructor(private stock: Stock) {} fill(a) { this.stock.redis.quit(); }
        write constructor(private stock: Stock) {} fill(a) { this.stock.client().quit(); }
        write private redis: Redis; constructor(private stock: Stock) {} fill(a) { this.redis = this.stock.client(); this.redis.quit(); }
        write constructor(private redis: Redis) {} fill(a) { this.redis.quit(); }
        write @Inject() private redis: Redis; fill(a) { this.redis.quit(); }""",
    )
}


@pytest.mark.parametrize(("effect", "members"), cases(MEMBERS))
def test_only_its_own_fields_are_its_own(tmp_path, effect, members):
    body = "const page = await this.ref.create(Page); page.fill(command.text); await respond(page.text());"
    assert strongest(go(tmp_path, body, top=TOP + PAGE % members, inject="private ref: ModuleRef")) == effect


@pytest.mark.parametrize(
    ("base", "members", "effect"),
    [
        (
            "constructor(protected size: number) {}",
            "constructor() { super(5); } fill(a) { this.rows = [a, this.size]; }",
            "none",
        ),
        ("@Inject() protected stock: Stock;", "fill(a) { this.stock.redis.quit(); }", "write"),
        (
            "constructor(protected s: Stock) {}",
            "constructor(stock: Stock) { super(stock); } fill(a) { this.s.redis.quit(); }",
            "write",
        ),
    ],
)
def test_its_base_class_counts_too(tmp_path, base, members, effect):
    top = f"{TOP} class Base {{ {base} }} {PAGE.replace('Page', 'Page extends Base') % members}"
    body = "const page = await this.ref.create(Page); page.fill(command.text); await respond(page.text());"
    assert strongest(go(tmp_path, body, top=top, inject="private ref: ModuleRef")) == effect


@pytest.mark.parametrize(
    ("members", "page"),
    [
        ("", "this.ref.get(Page)"),
        ("", "await this.ref.resolve(Page)"),
        ("page: Page; async onApplicationBootstrap() { this.page = await this.ref.create(Page); }", "this.page"),
        ("page; async onApplicationBootstrap() { this.page = await this.ref.create(Page); }", "this.page"),
        ("page: Page;", "(this.page ??= await this.ref.create(Page))"),
        (
            "page: Page; async kept() { if (!this.page) this.page = await this.ref.create(Page); return this.page; }",
            "await this.kept()",
        ),
    ],
)
def test_one_that_is_kept_is_shared(tmp_path, members, page):
    body = f"const page = {page}; page.fill(command.text); await respond(page.text());"
    top = TOP + PAGE % "fill(a) { this.rows.push(a); }"
    assert strongest(go(tmp_path, body, top=top, inject="private ref: ModuleRef", members=members)) == "write"
