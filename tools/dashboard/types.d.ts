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
}

/** data/index.js */
interface Index {
  title: string;
  repository: string;
  threshold: number;
  /** With --metrics, a row has a cell for each of them. */
  metricsNamed?: boolean;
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
  reason?: string,
  shard?: string,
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
  ][];
  rows: [key: string, name: StoredName][];
}

/** data/runs/N.js */
interface RunFile {
  /** Threes: a row and a measure of the catalogue, and a value. A row's gated metric comes first. */
  values: number[];
  gaps: StoredGap[];
}

interface StoredMetric {
  metric: string;
  unit: string;
  better: string;
  /** Fours, oldest first: a run, its value, and the ends of its band. */
  points: (number | null)[];
  /** The points whose unit cannot be converted to `unit`. */
  otherUnits: [point: number, unit: string][];
  events: [point: number, kind: string, change: number | null, text: string][];
}

/** data/rows/KEY.js */
interface RowFile {
  name: StoredName;
  metrics: StoredMetric[];
  gaps: StoredGap[];
}

/** data/capacity.js is a list of these. Entries are newest first. */
type StoredShard = [
  shard: string,
  suites: string,
  entries: [run: number, seconds: number | null, budget: number | null, stopped: string][],
];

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
  commitBefore: string;
  commitAfter: string;
}

interface Measurement {
  metric: string;
  value: number;
  unit: string;
  better: string;
  device: string;
  revision: string;
  /** Units of one kind convert by their sizes. */
  kind: string;
  size: number;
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
}

interface ChartMark {
  at: number;
  /** A sign stands at the first line's value, or at the bottom. A word labels a vertical rule. */
  sign?: string;
  word?: string;
  colour: string;
}

interface ChartSpec {
  label: string;
  xLabels: string[];
  yText: (value: number) => string;
  lines: ChartLine[];
  band?: [low: (number | null)[], high: (number | null)[]];
  marks?: ChartMark[];
  fromZero?: boolean;
  logarithmic?: boolean;
  describe: (index: number) => Child;
}
