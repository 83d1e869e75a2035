"""What an HTTP request does, by its verb, its address and its body."""

import re
from dataclasses import dataclass
from itertools import pairwise, product

from migrator.analysis.values import (
    HOLE,
    INPUT,
    STORED,
    UNDEFINED,
    Items,
    Json,
    Obj,
    Value,
    guess,
    join,
    options,
    texts_of,
    use,
)
from migrator.effects import argument_rules, places, replies
from migrator.plan.model import EffectKind

UNREAD = HOLE * 2
_HOLES = re.compile(f"{HOLE}[^{HOLE}]*{HOLE}")
_HOST = re.compile(r"https?://(?:www\.|api\.|hooks\.)?([\w.-]+)", re.IGNORECASE)
_MODEL_HOST = re.compile(
    r"https?://(?:[^/]*\.)?(?:(?:openai|anthropic|groq|deepseek|cohere|voyageai)\.com|(?:mistral|x|together"
    r"|openrouter|perplexity|fireworks|cerebras|cohere|upstage|jina)\.ai|together\.xyz|huggingface\.co|openai\.azure\.com"
    r"|[\w-]*(?:generativelanguage|aiplatform)\.googleapis\.com|[^/]*:11434"
    r"|gateway\.ai\.cloudflare\.com|cloudflare\.com/client/v4/accounts/[^/]*/ai)/",
    re.IGNORECASE,
)
_MODEL_PATH = re.compile(
    r"(?:/(?:completions|embeddings?|embed|rerank|responses|messages|chat|generate|moderations|images/generations"
    r"|audio/(?:speech|transcriptions|translations))|:(?:generateContent|streamGenerateContent|embedContent))/?(?:\?|$)"
)
_ONLY_A_MODELS_PATH = re.compile(r"/chat/completions/?(?:\?|$)|:(?:streamG|g)enerateContent")
_HOLDS_A_PROMPT = {"messages", "prompt", "input", "contents"}
_TOKEN_PATH = re.compile(r"/oauth2?(?:/v[\d.]+)?/(?:access_?)?token/?(?:\?|$)|//oauth2\.googleapis\.com/token$")
_RENEWING_GRANT = re.compile(r"client_credentials|refresh_token|jwt-bearer")
# Services whose searches are POSTs.
_SEARCH = re.compile(
    r"(?:\.algolia(?:net)?\.(?:net|com)/1/indexes/[^/]*/(?:query|queries|browse)|notion\.com/v1/(?:search|[\w/\0-]*/query)"
    r"|/_(?:m?search|count)|(?:tavily\.com|exa\.ai|serper\.dev)/search|googleapis\.com/[^?]*:search\w*"
    r"|deepl\.com/v2/translate|translation\.googleapis\.com/language/translate/v2)/?(?:\?|$)"
)
_CHANGES_BY_ANY_VERB = re.compile(
    r"telegram\.org/bot[^/]*/(?!get)|[?&]_method=(?i:post|put|patch|delete)"
    r"|slack\.com/api/(?![\w.]*\.(?:list|info|history|replies|members|test|get|lookup|search|conversations|access))"
)
# JSON-RPC methods that only read, by their specifications. Polling a filter empties it, so that is not among them.
_ETHEREUM_READ = re.compile(
    r"eth_(?:accounts|blobBaseFee|blockNumber|call|chainId|coinbase|createAccessList|estimateGas|feeHistory|gasPrice"
    r"|maxPriorityFeePerGas|protocolVersion|simulateV1|syncing|get(?:Balance|BlockReceipts|Code|Logs|Proof|StorageAt"
    r"|Block(?:TransactionCount)?By(?:Hash|Number)|Transaction(?:ByHash|Count|Receipt)|UncleCountByBlock(?:Hash|Number)"
    r"|(?:Transaction|Uncle)ByBlock(?:Hash|Number)AndIndex))|net_(?:listening|peerCount|version)"
    r"|web3_(?:clientVersion|sha3)"
)
_SOLANA_READ = re.compile(
    r"get(?:AccountInfo|Balance|Block(?:s|Height|Production|Time)?|ClusterNodes|Epoch(?:Info|Schedule)|FeeForMessage"
    r"|FirstAvailableBlock|GenesisHash|Health|Inflation(?:Governor|Rate|Reward)|LatestBlockhash|LeaderSchedule"
    r"|(?:Largest|Multiple|Program|TokenLargest|Vote)Accounts|MinimumBalanceForRentExemption|SignatureStatuses"
    r"|Recent(?:PerformanceSamples|PrioritizationFees)|SignaturesForAddress|Slot(?:Leaders?)?|StakeMinimumDelegation"
    r"|(?:Token)?Supply|TokenAccount(?:Balance|sByDelegate|sByOwner)|Transaction(?:Count)?|Version)"
    r"|isBlockhashValid|minimumLedgerSlot|simulateTransaction"
)
# Solana's methods have no prefix, and another service may mean anything by the same names.
_SOLANA_HOST = re.compile(r"https?://(?:[\w.-]*[.-])?(?:solana|helius-rpc)[.-][\w.-]+(?:[:/?]|$)", re.IGNORECASE)
_MESSAGE_API = re.compile(r"slack\.com/|discord(?:app)?\.com/api/webhooks|telegram\.org/bot")
_PLAIN_SEGMENT = re.compile(r"[a-z_.-][A-Za-z_.-]{0,19}|v\d+")
_RPC_FIELDS = {"jsonrpc", "method"}
_SAFE_VERBS = {"GET", "HEAD", "OPTIONS"}


@dataclass(frozen=True)
class Client:
    """A client that was made with defaults of its own, as by `axios.create`."""

    site: int
    verbs: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()

    def extended(self, site: int, defaults: list[Value]) -> "Client":
        """Settings that cannot be read are taken to name no verb, as they come from configuration."""
        fields = dict(places.fields_within(defaults, depth=1))
        verb, base = fields.get("method"), fields.get("baseURL") or fields.get("prefixUrl") or fields.get("baseUrl")
        use(verb or UNDEFINED)
        return Client(site, tuple(texts_of(verb)) if verb else self.verbs, addresses_of(base) or self.bases)


@dataclass(frozen=True)
class Request:
    verbs: frozenset[str]
    addresses: tuple[str, ...]
    body: Value

    @classmethod
    def of(cls, verbs: list[str], address: Value | None, body: Value, bases: tuple[str, ...]) -> "Request":
        written = addresses_of(address)
        names = {verb.split(" ")[0].upper() for verb in verbs}
        # superagent and needle also take the verb first, in the address's place.
        names |= {each.upper() for each in written} & {"POST", "PUT", "PATCH", "DELETE"}
        joined = [
            each if "://" in each or not base else f"{base.rstrip('/')}/{each.lstrip('/')}"
            for base, each in product(bases or [""], written)
        ]
        return cls(frozenset(names), tuple(joined), body)

    @property
    def host(self) -> str | None:
        return next((found[1].lower() for each in self.addresses if (found := _HOST.match(each))), None)

    @property
    def is_message(self) -> bool:
        return any(map(_MESSAGE_API.search, self.addresses))

    @property
    def label(self) -> str:
        """`POST example.com/notes/*`. Only plain words are kept, since an address may hold a secret."""
        address = _HOLES.sub("*", self.addresses[0] if self.addresses else "*").partition("?")[0]
        segments = address.rpartition("://")[2].split("/")
        kept = [each if _PLAIN_SEGMENT.fullmatch(each) else "*" for each in segments[1:]]
        first = self.host or (segments[0] if _PLAIN_SEGMENT.fullmatch(segments[0] or "a") else "*")
        verbs = "|".join(sorted(_HOLES.sub("*", verb) for verb in self.verbs))
        return f"{verbs} {'/'.join([first, *kept])}"

    def effect(self, *, names_a_code: bool) -> EffectKind:
        """`names_a_code`: the function around it speaks of an `authorization_code`, which a body may hide."""
        if any(HOLE in verb for verb in self.verbs):
            return "unknown"
        if "DELETE" in self.verbs:
            return "delete"
        if self.verbs <= _SAFE_VERBS:
            return "send" if any(map(_CHANGES_BY_ANY_VERB.search, self.addresses)) else "fetch"
        if self.verbs - _SAFE_VERBS != {"POST"}:
            return "send"
        if self.addresses and all(map(self._asks_a_model, self.addresses)):
            if argument_rules.gives_remote_tools([self.body]):
                return "unknown"
            return "send" if places.is_written([self._parsed_body], "0.conversation") else "llm"
        searches = bool(self.addresses) and all(map(_SEARCH.search, self.addresses))
        reads = searches or self._is_graphql_query() or self._is_rpc_read()
        return "fetch" if reads or self._renews_a_token(names_a_code) else "send"

    def platform_answered(self, address: Value | None) -> str | None:
        """The chat platform, if this is how a bot without a client library answers the caller."""
        return replies.platform_answered(self.addresses, address, self.body)

    @property
    def _parsed_body(self) -> Value:
        return join([each.value if isinstance(each, Json) else each for each in options(self.body)])

    def _fields(self) -> set[str] | None:
        """Those of the body, if all of it can be read."""
        bodies = options(self._parsed_body)
        objects = [each for each in bodies if isinstance(each, Obj) and each.rest is None]
        return {name for each in objects for name in each.fields} if len(objects) == len(bodies) else None

    def _asks_a_model(self, address: str) -> bool:
        if not _MODEL_PATH.search(address) or "/threads/" in address:
            return False
        if _MODEL_HOST.match(address):
            return True
        # A gateway or a model of one's own is on any host, so there the body has to show it.
        named = {name for name, _ in places.fields_within([self.body], depth=1)}
        if _ONLY_A_MODELS_PATH.search(address):
            return not _HOLDS_A_PROMPT.isdisjoint(named) or (self._fields() is None and not self.host)
        return "model" in named and not _HOLDS_A_PROMPT.isdisjoint(named)

    def _is_graphql_query(self) -> bool:
        fields = self._fields()
        if not fields or "query" not in fields or not fields <= {"query", "variables", "operationName"}:
            return False
        use(document := places.field(self.body, "query"))
        return argument_rules.of_graphql(texts_of(document) or [""]) == "fetch"

    def _is_rpc_read(self) -> bool:
        """Whether the body is a JSON-RPC call, or a batch of them, that only reads."""
        batches = [each.items if isinstance(each, Items) else [each] for each in options(self._parsed_body)]
        calls = [call for batch in batches for each in batch for call in options(each)]
        if not all(batches) or not all(map(_is_rpc_call, calls)):
            return False
        use(method := join([places.field(each, "method") for each in calls]))
        is_solana = bool(self.addresses) and all(map(_SOLANA_HOST.match, self.addresses))
        names = texts_of(method) or [""]
        return all(_ETHEREUM_READ.fullmatch(each) or (is_solana and _SOLANA_READ.fullmatch(each)) for each in names)

    def _renews_a_token(self, names_a_code: bool) -> bool:
        """Getting an access token is part of making the call that needs it. Redeeming a user's code is not."""
        use(grant := places.field(self.body, "grant_type"))
        texts = [*self.addresses, *texts_of(self.body)]
        grants = [guess(grant) or "", *[text.partition("grant_type=")[2].partition("&")[0] for text in texts]]
        if any(grants):
            return all(_RENEWING_GRANT.search(each) for each in grants if each)
        if names_a_code or self.body.taint & (INPUT | STORED) == INPUT:
            return False
        return bool(self.addresses) and all(map(_TOKEN_PATH.search, self.addresses)) and self._fields() is None


def _is_rpc_call(value: Value) -> bool:
    return isinstance(value, Obj) and value.rest is None and value.fields.keys() - {"id", "params"} == _RPC_FIELDS


def addresses_of(address: Value | None) -> tuple[str, ...]:
    return tuple(guess(each) or UNREAD for each in options(address)) if address else ()


def overriding_verbs(arguments: list[Value]) -> list[str]:
    headers = places.fields_within(arguments, depth=2)
    named = [value for name, value in headers if name.lower().startswith("x-http-method")]
    # http2 also takes its headers as a flat list of names and values.
    lists = [each.items for argument in arguments for each in options(argument) if isinstance(each, Items)]
    named += [value for items in lists for name, value in pairwise(items) if guess(name) == ":method"]
    return [verb for value in named for verb in texts_of(value)]
