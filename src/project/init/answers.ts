import { Platform } from '../../authoring';
import { IamRoleApi } from '../../authoring/catalog/iam-role/iam-role-api';
import { findingsOutsideCharts } from '../../authoring/platform/tree';
import { InputError, messageOf } from '../../base/errors';
import { kebabCase } from '../../base/names';
import { cloudNamed, CLOUDS, type Fact } from './clouds';

/** By the name of the flag, in camel case. */
export type Values = Readonly<Record<string, string>>;

export interface Answers {
  readonly values: Values;
  /** The answers that nobody gave, and that must be replaced before the output is applied. */
  readonly placeholders: readonly string[];
}

/** `complaint` says what was wrong with the last reply. An empty reply takes `fallback`. */
export type Ask = (question: { prompt: string; fallback: string; complaint?: string }) => Promise<string>;

export interface Sources {
  readonly flags: Partial<Values>;
  /** What the surroundings suggest, such as the folder's name. One that is not valid is passed over. */
  readonly guesses?: Partial<Values>;
  /** How to get the missing answers. With neither, they are an error. */
  readonly ask?: Ask;
  readonly usePlaceholders?: boolean;
}

const QUESTIONS: Readonly<Record<string, Fact>> = {
  cloud: { prompt: `Cloud (${Object.keys(CLOUDS).join(', ')})`, placeholder: 'aws' },
  name: { prompt: 'Name of the platform', placeholder: 'platform' },
  repoUrl: { prompt: 'Git URL that Argo CD reads', placeholder: 'https://git.example.com/platform.git' },
  group: { prompt: 'API group, a domain of yours', placeholder: 'platform.example.com' },
  cluster: { prompt: 'Name of the first cluster', placeholder: 'dev' },
  environment: { prompt: 'Its environment', placeholder: 'dev' },
};

/** Their placeholders are fit to keep. */
const OPTIONAL = ['name', 'cluster', 'environment'];

export function flagOf(key: string): string {
  return `--${kebabCase(key)}`;
}

export function factsOf(values: Values): Values {
  const { facts } = cloudNamed(values.cloud ?? '');
  return Object.fromEntries(Object.entries(facts).map(([key, { placeholder }]) => [key, values[key] ?? placeholder]));
}

/** The constructs themselves judge an answer, so init accepts what synth accepts. */
function complaintAbout(key: string, value: string, cloud: string): string | undefined {
  const valueOf = (name: string): string => (name === key ? value : (QUESTIONS[name]?.placeholder ?? ''));
  try {
    const values = { cloud, [key]: value };
    const platform = new Platform({ name: valueOf('name'), repoUrl: valueOf('repoUrl') });
    const props = { environment: valueOf('environment'), ...factsOf(values) };
    new (cloudNamed(values.cloud).cluster)(platform, valueOf('cluster'), props as never);
    new IamRoleApi(platform, 'iam-role', { group: valueOf('group'), access: {} });
    const error = findingsOutsideCharts(platform, (child) => 'toJson' in child).find(
      ({ severity }) => severity === 'error',
    );
    return error && `${error.message} ${error.fix}`;
  } catch (error) {
    if (error instanceof InputError) return messageOf(error);
    throw error;
  }
}

function checkFlags(flags: Partial<Values>, cloud: string): void {
  const questions = { ...QUESTIONS, ...cloudNamed(cloud).facts };
  const complaints = Object.entries(flags).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const complaint =
      key in questions
        ? complaintAbout(key, value, cloud)
        : `The cloud ${cloud} has no such setting. Leave it out, or change --cloud.`;
    return complaint ? [`${flagOf(key)}: ${complaint}`] : [];
  });
  if (complaints.length > 0) throw new InputError(complaints.join('\n'));
}

export async function gatherAnswers({ flags, guesses = {}, ask, usePlaceholders }: Sources): Promise<Answers> {
  const values: Record<string, string> = {};
  const placeholders: string[] = [];

  async function answer(key: string, { prompt, placeholder }: Fact): Promise<string> {
    const judge = (value: string): string | undefined => complaintAbout(key, value, values.cloud ?? '');
    const given = flags[key];
    if (given !== undefined) return given;
    const guess = guesses[key] !== undefined && !judge(guesses[key]) ? guesses[key] : undefined;
    const fallback = guess ?? placeholder;
    let complaint: string | undefined;
    while (ask && !usePlaceholders) {
      const reply = (await ask({ prompt, fallback, complaint })).trim();
      if (reply === '') break;
      complaint = judge(reply);
      if (!complaint) return reply;
    }
    if (guess === undefined && !OPTIONAL.includes(key)) placeholders.push(key);
    return fallback;
  }

  const { cloud: cloudQuestion, ...others } = QUESTIONS;
  values.cloud = await answer('cloud', cloudQuestion as Fact);
  checkFlags(flags, values.cloud);
  for (const [key, question] of Object.entries({ ...others, ...cloudNamed(values.cloud).facts })) {
    values[key] = await answer(key, question);
  }
  if (!ask && !usePlaceholders && placeholders.length > 0) {
    const missing = placeholders.map(flagOf).join(', ');
    throw new InputError(`There is no terminal to ask on. Give ${missing}, or add --yes for placeholders.`);
  }
  return { values, placeholders: placeholders.filter((key) => key !== 'cloud') };
}
