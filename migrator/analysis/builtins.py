"""The names of what JavaScript and Node provide. A method of any other name is not one of plain data."""

from migrator.typescript.mutations import MUTATING_METHODS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PROMISE_METHODS = _names("then catch finally")
VISITING_METHODS = _names("map flatMap forEach filter find findLast findIndex findLastIndex some every")
PICKING_METHODS = _names("get at find findLast pop shift")
"""They give one element."""
COPYING_METHODS = _names("slice concat toSorted toReversed toSpliced with values filter flat splice")
"""They give a new container of the same elements."""
READING_METHODS = (
    VISITING_METHODS
    | PICKING_METHODS
    | COPYING_METHODS
    | _names("""
        charAt charCodeAt codePointAt endsWith includes indexOf lastIndexOf localeCompare match matchAll normalize
        padEnd padStart repeat replace replaceAll search split startsWith substr substring toLowerCase toUpperCase
        toLocaleLowerCase toLocaleUpperCase trim trimEnd trimStart toString toLocaleString valueOf toFixed toPrecision
        toJSON toISOString toDateString toTimeString toUTCString toLocaleDateString toLocaleTimeString getTime
        getFullYear getMonth getDate getDay getHours getMinutes getSeconds getMilliseconds getTimezoneOffset
        getUTCFullYear getUTCMonth getUTCDate getUTCDay getUTCHours getUTCMinutes getUTCSeconds setDate setMonth
        setFullYear setHours setMinutes setSeconds setMilliseconds setUTCDate setUTCHours setTime join keys entries
        reduce reduceRight has test hasOwnProperty fill copyWithin sort reverse
    """)
)
METHODS = READING_METHODS | PROMISE_METHODS | MUTATING_METHODS | {"exec"}
"""Of strings, numbers, dates, patterns, arrays, maps, sets and promises."""

_BINARY = [
    f"{kind}{bits}" for kind in ("Int", "UInt", "Uint", "BigInt", "BigUInt", "Float") for bits in ("", 8, 16, 32, 64)
]
_OF_BUFFERS = {
    f"{verb}{kind}{order}" for verb in ("read", "write", "get") for kind in _BINARY for order in ("", "BE", "LE")
}
VALUE_METHODS = frozenset(_OF_BUFFERS) | _names("""
    trimLeft trimRight isWellFormed toWellFormed toExponential setUTCFullYear setUTCMonth setUTCMinutes setUTCSeconds
    setUTCMilliseconds getUTCMilliseconds getYear isPrototypeOf propertyIsEnumerable next union intersection
    difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom toArray ref unref hasRef refresh
    json text blob buffer arrayBuffer bytes formData getAll getSetCookie getReader releaseLock throwIfAborted
    append abort encode decode format formatToParts formatRange resolvedOptions segment
    subarray equals compare clone select
    toNumber toDecimalPlaces plus minus sub times mul div dividedBy abs negated round floor ceil isZero isNegative
    isPositive isNaN gt gte lt lte eq greaterThan lessThan greaterThanOrEqualTo lessThanOrEqualTo comparedTo
    transformToString transformToByteArray transformToWebStream
    pipe toPromise subscribe on once isFile isDirectory isSymbolicLink
    toObject toHexString toBase58 getTimestamp toDate toMillis getResponse getStatus
""")
"""They reach nothing outside: of iterators, streams, responses, buffers and formats, and
 of the decimals, ids, times and errors that stores give."""

PICKS_FROM_A_COLLECTION = _names("first last random at")
COPIES_A_COLLECTION = _names("filter sorted toSorted clone each")
OF_COLLECTIONS = (
    PICKS_FROM_A_COLLECTION
    | COPIES_A_COLLECTION
    | _names("map find some every reduce findKey firstKey lastKey randomKey keyAt hasAny hasAll")
)
"""What discord.js's Collection adds to a Map. They go over its values."""

OF_EVERY_OBJECT = _names("toString valueOf hasOwnProperty toLocaleString")

ARITY = {
    "set": (2, 2),
    "add": (1, 1),
    "delete": (1, 1),
    "clear": (0, 0),
    "exec": (1, 1),
    "append": (2, 3),
    "clone": (0, 0),
    "select": (1, 1),
}
"""With more or fewer arguments, a method of such a name is not the built-in one."""

GLOBALS = _names("""
    AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Blob
    Boolean Buffer CustomEvent DOMException DataView Date Error EvalError Event File Float32Array Float64Array
    FormData Function Headers Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object
    Promise Proxy RangeError ReadableStream ReferenceError Reflect RegExp Request Response Set SharedArrayBuffer
    String Symbol SyntaxError Temporal TextDecoder TextDecoderStream TextEncoder TransformStream TypeError URIError URL
    URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WritableStream
    __dirname __filename atob btoa clearImmediate clearInterval clearTimeout console crypto decodeURI
    decodeURIComponent encodeURI encodeURIComponent escape exports global globalThis isFinite isNaN module parseFloat
    parseInt performance queueMicrotask require setImmediate setInterval setTimeout structuredClone undefined unescape
    window
""")
GLOBAL_OBJECTS = _names("globalThis global window")
CANCELS_A_TIMER = _names("clearTimeout clearInterval clearImmediate")
STATIC_METHODS = _names("""
    max min pow sqrt log log2 log10 exp sign trunc hypot sin cos random isArray from of isInteger isSafeInteger
    isFinite parseInt parseFloat parse stringify fromEntries freeze hasOwn now UTC fromCharCode fromCodePoint
    byteLength warn error info debug
""")
"""Of Math, JSON, Object, console and their kin."""
TYPES = GLOBALS | _names("""
    ArrayLike AsyncGenerator AsyncIterable Awaited Exclude Extract Generator Iterable IterableIterator NodeJS
    NonNullable Omit Partial Pick PromiseLike Readonly ReadonlyArray ReadonlyMap ReadonlySet Record RegExpExecArray
    RegExpMatchArray Required ReturnType bigint
""")
