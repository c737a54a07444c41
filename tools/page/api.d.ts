/** The JSON that the server sends to the page. A card is its name, such as "12o", and a suit is its letter. */

type Value = boolean | number | string | number[];
type Options = Record<string, Value>;
type Estimate = { value: number; low: number; high: number };

interface RuleOption {
  label: string;
  meaning: string;
  choices: [Value, string][] | null;
  low?: number;
  high?: number;
}

/** An argument of a question. */
type Control = { name: string; label: string; player: boolean; choices: [string, string][] };

interface About {
  options: Record<string, RuleOption>;
  presets: Record<string, { label: string; description: string; options: Options }>;
  players: Record<string, { label: string; description: string }>;
  questions: Record<string, Control[]>;
  /** Where the shipped book is in this language, under /book/. */
  book: string;
  chapters: string[];
}

/** A plural has a text for each of Intl.PluralRules' categories. */
type Texts = { language: string; languages: string[]; texts: Record<string, string | Record<string, string>> };

type Place = "me" | "rival" | "right" | "partner" | "left";
type Duty = "follow" | "beat" | "trump";
type Play = { seat: number; card: string };
type Declaration = { kind: "swap" | "cante" | "tute"; suit: string | null };

/** The table as one seat sees it. Scores are that seat's side's first. */
interface View {
  hand: string[];
  held: number[];
  table: Play[];
  last: { plays: Play[]; winner: number } | null;
  stock: number;
  pinta: string | null;
  turned: Play | null;
  trump: string;
  deal: number;
  trick: number;
  tricks: number;
  taken: [number, number];
  arrastre: boolean;
  score: [number, number];
  sung: { seat: number; suit: string }[];
  tute: number | null;
  turn: number | null;
  winner: number | null;
}

/** Something that happened, and the table just after it. */
interface Frame {
  event: "deal" | "card" | "trick" | "swap" | "cante" | "tute" | "draw";
  seat: number;
  card?: string;
  suit?: string;
  points?: number;
  ultimas?: number;
  view: View;
}

type Viewpoint = { seat: number; rules: Options; names?: string[] | null };

interface Seating extends Viewpoint {
  id: string;
  kind: "played" | "replayed" | "opened" | "entered" | "problem";
  partner: string;
  rival: string;
  date: string | null;
}

interface Game extends Seating {
  version: number;
  frames: Frame[];
  view: View;
  illegal: Record<string, Duty>;
  offers: Declaration[];
  can_undo: boolean;
  helped: boolean | null;
  games: [number, number];
  cotos: [number, number];
  ends: "game" | "coto" | "match" | null;
  warnings: string[];
}

interface ListedGame extends Seating, Pick<Game, "games" | "cotos" | "helped"> {
  name: string | null;
  time: number;
  score: [number, number];
  won: boolean | null;
  loss: number | null;
  goes_on: boolean;
}
type Listed = ListedGame | { id: string; time: number; kind: "damaged" };
type Listing = { games: Listed[]; total: number; unfinished: Listed[] };

/** A real game as far as it has been entered. `options` are the taps that are possible next. */
interface Entry extends Seating {
  version: number;
  taps: number;
  wanted: "dealt" | "pinta" | "drew" | "played" | null;
  options: string[];
  deal: number;
  hand: string[];
  pinta?: string;
  score: [number, number];
  view: View | null;
}

interface Drill extends Seating {
  moves: number;
  view: View;
  illegal: Record<string, Duty>;
  gone: string[];
}
type DrillCounts = { due: number; total: number; next: number | null };

type Trend = { points: { games: number; loss: number }[]; change: Estimate };
type Level = { loss: Estimate; marks: Record<string, Estimate>; like: string; also_like: string[] };
type BrokenRule = Pick<BookRule, "name" | "chapter"> & { games: number; cost: number };
type TableProgress = { rules: Options; broken: BrokenRule[]; games: number; level: Level | null; trend: Trend | null };
type Progress = { tables: TableProgress[]; waiting: number; uncounted: number; drills: DrillCounts };

/** The table before a card, with every hand; the last step has no card. */
type Step = { view: View; hands: string[][] | null; card: string | null; after: Frame[] };
interface Story extends Seating {
  steps: Step[];
}

interface Job {
  id: string;
  state: "waiting" | "running" | "done" | "failed" | "cancelled";
  progress: number | null;
  behind?: { id: string; label: string };
  command?: string;
  error?: string;
  warnings?: string[];
  result?: any;
}

/** A rule of the book, its card at a turn, and whether that card is a good one there. */
type BookRule = { name: string; chapter: string; card: string; holds: boolean };

interface Advice {
  rule?: BookRule | null;
  wins: boolean;
  best: string | null;
  win_rate: Estimate | null;
  cards: { card: string; win_rate: Estimate; cost: Estimate; reason: string | null }[];
  declare: (Declaration & { gain: Estimate; made: boolean })[];
  notes: string[];
}

/** A card chosen, or a declaration passed over. */
type Decision = Judgement &
  ({ declaration: null; played: string; best: string } | { declaration: Declaration; played: null; best: null });

interface Judgement {
  rule: BookRule | null;
  step: number;
  cost: Estimate;
  chance: number;
  mark: "inaccuracy" | "mistake" | "blunder" | null;
  reasons: string[];
}

type Review = { decisions: Decision[]; before: number; total_cost: number; luck: number; notes: string[] };

interface Answer {
  headline: string;
  more: string[];
  rows: string[][];
  notes: string[];
  charts: [title: string, bars: { label: string; rate: Estimate; change: Estimate | null }[]][];
  examples: { hand: string[]; table: string[]; trump: string; plays: [choice: string, card: string][] }[];
}

/** What a form is given: a draft, which it changes in place, and a way to be drawn again. */
type Drafting = { about: About; draft: any; refresh: () => void };

/** The form for one kind of question. */
interface QuestionForm {
  title: string;
  intro: string;
  start(): object;
  fields(form: Drafting): (Node | false)[];
  /** The arguments that `fields` asks for. Each of the others gets a plain control. */
  drawn: string[];
  question(draft: any): object;
  /** A text of the answer to a question, with the page's own names for what the engine calls by its code. */
  reworded?(text: string, question: any): string;
}

type Problem = { error: string | null; line: number | null; warnings: string[] };

/** What a screen is given. `signal` aborts when the user leaves it. */
type Visit = { root: HTMLElement; id: string; query: URLSearchParams; about: About; signal: AbortSignal };
