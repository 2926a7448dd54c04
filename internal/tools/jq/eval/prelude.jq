# The builtins that are written in jq. Each starts at the left margin, and may
# use any other, whatever the order.

# Filters by type
def values: if . == null then empty end;
def nulls: if . != null then empty end;
def booleans: if type != "boolean" then empty end;
def numbers: if type != "number" then empty end;
def strings: if type != "string" then empty end;
def arrays: if type != "array" then empty end;
def objects: if type != "object" then empty end;
def iterables: if . < [] then empty end;
def scalars: if . >= [] then empty end;
def finites: if isfinite | not then empty end;
def normals: if isnormal | not then empty end;

# Generators
def isempty(outputs): first((outputs | false), true);
def any(items; test): first((items | select(test) | true), false);
def all(items; test): first((items | select(test | not) | false), true);
def any(test): any(.[]; test);
def all(test): all(.[]; test);
def any: any(.[]; .);
def all: all(.[]; .);
def repeat(f): f, repeat(f);
def while(going; next): if going then ., (next | while(going; next)) else empty end;
def until(done; next): if done then . else next | until(done; next) end;
def recurse(children): ., (children | recurse(children));
def recurse(children; keep): ., (children | select(keep) | recurse(children; keep));
def nth($i; outputs): if $i >= 0 then first(skip($i; outputs)) else error("nth doesn't support negative indices") end;
def error($message): $message | error;
def halt_error: halt_error(5);
def debug(messages): (messages | debug | empty), .;

# Arrays and objects
def first: .[0];
def last: .[-1];
def nth($i): .[$i];
def in($container): . as $key | $container | has($key);
def inside($whole): . as $part | $whole | contains($part);
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def with_entries(f): [to_entries[] | f] | from_entries;
def walk(f): (if type == "array" then [.[] | walk(f)] elif type == "object" then map_values(walk(f)) end) | f;
def transpose: . as $rows | [range([0, (.[] | length)] | max) as $column | [$rows[][$column]]];
def combinations:
  . as $sets
  | def from($i; $chosen): if $i == ($sets | length) then $chosen else from($i + 1; $chosen + ($sets[$i][] | [.])) end;
  from(0; []);
def combinations(n): . as $set | [range(n) | $set] | combinations;

# Paths
def del(places): delpaths([path(places)]);
def paths: path(.[]? | ..);
def paths(keep): path(.. | select(keep)) | select(. != []);
def pick(places): . as $whole | reduce path(places) as $path (null; setpath($path; $whole | getpath($path)));

# Streams of events
def tostream:
  def events($path):
    if . < [] or length == 0 then [$path, .]
    else keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    end;
  events([]);
def fromstream(events):
  foreach events as $event ([null, false];
    (if .[1] then null else .[0] end) as $partial
    | ($event[0] | length) as $depth
    | if ($event | length) == 2 then [($partial | setpath($event[0]; $event[1])), $depth == 0]
      else [$partial, $depth == 1]
      end;
    if .[1] then .[0] else empty end);
def truncate_stream(events): . as $depth | null | events | if (.[0] | length) > $depth then .[0] |= .[$depth:] else empty end;

# In the manner of SQL
def INDEX(rows; key): [rows | {key: (key | tostring), value: .}] | from_entries;
def INDEX(key): INDEX(.[]; key);
def JOIN($table; rows; key): rows | [., $table[key]];
def JOIN($table; key): [JOIN($table; .[]; key)];
def JOIN($table; rows; key; merge): JOIN($table; rows; key) | merge;
def IN(candidates): . as $item | any(candidates; . == $item);
def IN(items; candidates): any(candidates as $candidate | items == $candidate; .);

# Strings and dates
def trimstr($end): ltrimstr($end) | rtrimstr($end);
def splits($pattern; flags): split($pattern; flags)[];
def splits($pattern): split($pattern; null)[];
def todateiso8601: strftime("%FT%TZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;

# Numbers
def abs: if . >= 0 then . else -. end;
def isfinite: (type != "number" or isinfinite) | not;
def frexp: [significand / 2, _exponent];
def modf: [copysign(if isinfinite then 0 else . - trunc end; .), trunc];
def lgamma_r: [lgamma, _gamma_sign];
def have_decnum: true;
def have_literal_numbers: true;
