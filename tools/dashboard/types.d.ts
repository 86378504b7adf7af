// The data files as tools/lib/site writes them, and what the page makes of them. Runs are numbered from 0, the newest.

type Param = [name: string, value: string];
type StoredName = [suite: string, platform: string, node: string, row: string, params: Param[]];
type StoredGap = [runOrRow: number, status: string, reason: string];

interface Run {
  key: string;
  id: string;
  /** Milliseconds; 0 for an import that had none. */
  date: number;
  suites: string;
  platforms: string;
  commit?: string;
  branch?: string;
  event?: string;
  url?: string;
  trial?: boolean;
  /** Why a run that was stored as no trial counts as one. */
  discarded?: string;
  dirty?: boolean;
  partial?: boolean;
  /** The newest earlier run that shares its series. */
  base?: number;
  pullRequest?: number;
  /** What its gate concluded, if that was kept. It then has a PullFile. */
  verdict?: string;
}

/** data/index.js */
interface Index {
  title: string;
  repository: string;
  threshold: number;
  /** The newest few that are open, each with its first rows. */
  stories: Story[];
  openStoryCount: number;
  pullCount: number;
  jobs: string[];
  runCount: number;
  pageCount: number;
  platforms: string[];
  suites: string[];
  counts: Record<string, number>;
  notes: string[];
  /** With the first and the last of `sources` that its cells come from. */
  places: [suite: string, platform: string, newest: number, oldest: number][];
  /** The runs that the cells come from, newest first. */
  sources: [number: number, run: Run][];
}

/** data/cells-N.js is a list of these. */
type StoredCell = [
  key: string,
  name: StoredName,
  source: number,
  verdict: string,
  metric: string,
  value: number | null,
  unit: string,
  change: number | null,
  spark: string,
  job: number,
  reason?: string,
  incident?: string,
  commitBefore?: string,
  commitAfter?: string,
];

/** data/catalogue.js. A row that only trials have has no key, and no file. */
interface Catalogue {
  measures: [
    metric: string,
    unit: string,
    better: string,
    device: string,
    revision: string,
    kind: string,
    size: number,
    gated: boolean,
  ][];
  rows: [key: string, name: StoredName][];
}

/** data/runs/N.js */
interface RunFile {
  /** Threes: a row and a measure of the catalogue, and a value. */
  values: number[];
  gaps: StoredGap[];
}

interface Scale {
  unit: string;
  /** Units of one kind convert by their sizes. */
  kind: string;
  size: number;
}

/** A change of level, or of what the row was measured under. */
interface StoredEvent {
  point: number;
  kind: string;
  text: string;
  change?: number | null;
  commits?: [good: string, bad: string];
  /** The last point of a drift. */
  until?: number;
  incident?: string;
}

interface StoredMetric extends Scale {
  metric: string;
  better: string;
  /** Fours, oldest first: a run, its value, and the ends of its band. */
  points: (number | null)[];
  /** The points whose unit cannot be converted to `unit`. */
  otherUnits: [point: number, unit: string][];
  /** The points at which another device takes over. */
  devices: [point: number, device: string][];
  events: StoredEvent[];
}

/** data/rows/KEY.js */
interface RowFile {
  name: StoredName;
  competitors: string[];
  metrics: StoredMetric[];
  gaps: StoredGap[];
}

interface Forecast {
  outlook: string;
  seconds: number;
  limit: number;
  runsLeft: number | null;
}

interface UnitForecast extends Forecast {
  label: string;
  byTimeout: boolean;
  timedOut: boolean;
}

/** data/capacity.js is a list of these. Entries are newest first. `units` are those near a limit. */
type StoredShard = [
  shard: {
    name: string;
    suites: string;
    current: boolean;
    forecast?: Forecast;
    longest?: UnitForecast;
    units?: UnitForecast[];
  },
  entries: [run: number, seconds: number | null, budget: number | null, stopped: string, timeouts: string][],
];

/** data/incidents.js is a list of these: open ones first, and then the newest. */
interface Story {
  verdict: string;
  open: boolean;
  state: string;
  since: Run;
  /** Whether the commits are a measured culprit's. One that is a single commit has no `good`. */
  traced: boolean;
  good: string;
  bad: string;
  subject: string;
  reason: string;
  gradual: boolean;
  rowCount: number;
  /** The worst first. */
  rows: { id: string; key: string; name: StoredName; metric: string; change: number | null; job: string }[];
}

interface Paired {
  change: number | null;
  low: number | null;
  high: number | null;
  pairs: number;
}

interface Evidence {
  state: string;
  before: number | null;
  after: number | null;
  unit: string;
  reason: string;
  ruling: string;
  search: string;
  paired: Paired;
  steps: [base: string, head: string, isTest: boolean, result: Paired][];
  unfit: [commit: string, reason: string][];
  kernels: [name: string, baseMicroseconds: number, headMicroseconds: number][];
}

/** data/incidents/N.js, for the story at that place in the list. */
interface StoryFile {
  culprit: {
    author: string;
    handle: string;
    pullRequest: number;
    files: string[];
    fileCount: number;
    reproduce: string;
  } | null;
  /** For each of its rows. */
  evidence: Evidence[];
  versions: [platform: string, name: string, before: string, after: string][];
  lastGood: Run | null;
  issue: [number: number, url: string];
  waivers: string;
  waiversAreBroad: boolean;
}

interface PullSeries extends Paired {
  key: string;
  name: StoredName;
  metric: string;
  unit: string;
  gated: boolean;
  verdict: string;
  reason: string;
  base: number | null;
  head: number | null;
}

/** data/runs/N-verdicts.js */
interface PullFile {
  base: string;
  notes: string[];
  review: string[];
  series: PullSeries[];
}

interface RowName {
  suite: string;
  platform: string;
  node: string;
  row: string;
  params: Param[];
}

interface Cell extends RowName {
  key: string;
  runNumber: number;
  run: Run;
  verdict: string;
  metric: string;
  value: number | null;
  unit: string;
  change: number | null;
  spark: string;
  reason: string;
  shard: string;
  incident: string;
  commitBefore: string;
  commitAfter: string;
}

interface Measurement extends Scale {
  metric: string;
  value: number;
  better: string;
  device: string;
  revision: string;
  gated: boolean;
}

/** One row in one run. */
interface Result extends RowName {
  key: string;
  measurements: Measurement[];
  status: string;
  reason: string;
}

type Child = Node | string | number | null | undefined | false | Child[];
type CsvValue = string | number | null | undefined;

interface View {
  content: Child;
  /** With a header; absent if there is nothing to download. */
  csv?: () => Promise<CsvValue[][]>;
  searchable?: boolean;
}

interface ChartLine {
  label: string;
  values: (number | null)[];
  /** The name of a CSS variable. */
  colour: string;
  dash?: number[];
  plain?: boolean;
  /** Where it has no value, a line stops if this is true, and otherwise runs through. */
  breaks?: boolean[];
}

interface ChartMark {
  at: number;
  until?: number;
  value?: number | null;
  /** A sign stands at the value, or at the bottom. A word labels a vertical rule. */
  sign?: string;
  word?: string;
  colour: string;
}

interface ChartSpec {
  id: string;
  label: string;
  xLabels: string[];
  /** What the address calls each point. */
  xKeys: string[];
  yText: (value: number, largest: number) => string;
  lines: ChartLine[];
  band?: [low: (number | null)[], high: (number | null)[]];
  marks?: ChartMark[];
  fromZero?: boolean;
  logarithmic?: boolean;
  describe: (index: number) => Child;
}
