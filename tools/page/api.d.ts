/** The JSON that the server sends to the page. A card is its name, such as "12o", and a suit is its letter. */

type Value = boolean | number | string | number[];
type Options = Record<string, Value>;
type Estimate = { value: number; low: number; high: number };

interface RuleOption {
  meaning: string;
  choices?: (boolean | number | string)[];
  low?: number;
  high?: number;
}

interface About {
  options: Record<string, RuleOption>;
  presets: Record<string, { description: string; options: Options }>;
  policies: Record<string, string>;
  book: boolean;
}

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
  trump: string;
  deal: number;
  trick: number;
  tricks: number;
  arrastre: boolean;
  score: [number, number];
  sung: { seat: number; suit: string }[];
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

interface Seating {
  id: string;
  seat: number;
  rules: Options;
  partner: string;
  rival: string;
}

interface Game extends Seating {
  version: number;
  frames: Frame[];
  view: View;
  illegal: Record<string, "follow" | "beat" | "trump">;
  offers: Declaration[];
  can_undo: boolean;
  games: [number, number];
  cotos: [number, number];
  ends: "game" | "coto" | "match" | null;
  warnings: string[];
}

interface Listed {
  id: string;
  name: string | null;
  saved: number;
  players: number;
  rival: string;
  score: [number, number];
  won: boolean | null;
}

/** The table before a card, with every hand; the last step has no card. */
type Step = { view: View; hands: string[][]; card: string | null; after: Frame[] };
interface Story extends Seating {
  steps: Step[];
}

interface Job {
  id: string;
  state: "waiting" | "running" | "done" | "failed" | "cancelled";
  progress: number | null;
  command?: string;
  error?: string;
  warnings?: string[];
  result?: any;
}

interface Advice {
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
  step: number;
  cost: Estimate;
  chance: number;
  mark: "inaccuracy" | "mistake" | "blunder" | null;
  reasons: string[];
}

type Review = { decisions: Decision[]; before: number; total_cost: number; luck: number; notes: string[] };

interface Answer {
  headline: string;
  rows: string[][];
  notes: string[];
  charts: Record<string, { label: string; rate: Estimate; change: Estimate | null }[]>;
  examples: { hand: string[]; table: string[]; trump: string; plays: [choice: string, card: string][] }[];
}

/** What a form is given: a draft, which it changes in place, and a way to be drawn again. */
type Drafting = { about: About; draft: any; refresh: () => void };

/** The form for one kind of question. */
interface QuestionForm {
  start(): object;
  fields(form: Drafting): (Node | false)[];
  /** The draft's keys that name a policy. */
  players: string[];
  question(draft: any): object;
  /** A text of the answer to a question, with the page's own names for what the engine calls by its code. */
  reworded(text: string, question: any, about: About): string;
}

type Problem = { error: string | null; line: number | null; warnings: string[] };

/** What a screen is given. `signal` aborts when the user leaves it. */
type Visit = { root: HTMLElement; id: string; query: URLSearchParams; about: About; signal: AbortSignal };
