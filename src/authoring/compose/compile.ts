import type { ApiObject } from 'cdk8s';
import type { Kind } from '../resource/kind';
import { dict, type Entries, READY, withMembers } from './desired';
import {
  awaitedReads,
  type Expression,
  isObserved,
  literal,
  type ObservedRead,
  operandsOf,
  read,
  readsOf,
} from './expression';
import { anyOf, bare, goCall, goValue, not, YAML_TEMPLATE } from './go-syntax';
import { type Composed, type Condition, type Loop, loopsOf, resourcesIn, type Statement } from './model';
import { TemplateWriter } from './template-writer';
import { YamlWriter } from './yaml-writer';

export interface Program {
  readonly api: Kind;
  readonly body: readonly Statement[];
  readonly desired: ReadonlyMap<Composed, Entries>;
  readonly status: Entries;
  /** For the resources that are composed only under a condition of the platform's. */
  readonly conditions?: ReadonlyMap<Composed, Expression>;
}

export interface CompiledTemplate {
  /** The names of the cluster's facts that the template reads. */
  readonly facts: readonly string[];
  /** The template without the lines that bind `$cluster`. */
  readonly body: string;
  /** Templates for two clusters differ only in the lines that bind these. */
  bind(facts: Readonly<Record<string, unknown>>): string;
}

const COLLECT_ERRORS = `{{- /* Crossplane does not pass a composed resource's error up to the claim. */}}
{{- $errors := dict }}
{{- range $name, $entry := $observed }}
  {{- range $condition := (($entry.resource).status).conditions }}
    {{- if and (eq $condition.status "False") (has $condition.type (list "Synced" "LastAsyncOperation")) }}
      {{- $_ := set $errors $name (or $condition.message $condition.reason "not synced") }}
    {{- end }}
  {{- end }}
{{- end }}`;

/** Of two documents with one name, the function would keep the last in silence. */
const UNIQUE_TEMPLATE = `{{- define "unique" }}
  {{- if hasKey .names .name }}{{ fail (printf "two composed resources are named %q" .name) }}{{ end }}
  {{- $_ := set .names .name true }}
{{- end }}`;

/** The values that the platform computes by name, and that can be computed before the resource's gate. */
function namedIn(expression: Expression): Expression[] {
  if (expression.op === 'map') return [];
  if (expression.op !== 'named') return operandsOf(expression).flatMap(namedIn);
  return awaitedReads(expression).length === 0 ? [expression] : [];
}

class Compiler {
  private readonly out = new TemplateWriter();
  private readonly yaml = new YamlWriter(this.out);
  private readonly resources: ReadonlyMap<ApiObject, Composed>;
  /** The resources whose live state is read: by others, or by themselves to hold a value. */
  private readonly watched = new Set<ApiObject>();
  private readonly observedReads: readonly ObservedRead[];
  private readonly hasLoops: boolean;
  private waits = false;

  constructor(private readonly program: Program) {
    const resources = resourcesIn(program.body);
    this.resources = new Map(resources.map((resource) => [resource.object, resource]));
    this.hasLoops = resources.some(({ within }) => loopsOf(within).length > 0);
    this.observedReads = [...program.desired.values(), program.status].map(dict).flatMap(readsOf).filter(isObserved);
    for (const { root } of this.observedReads) this.watched.add(root.resource);
    for (const [{ object }, entries] of program.desired) {
      if (awaitedReads(dict(entries)).length > 0) this.watched.add(object);
    }
  }

  public compile(): CompiledTemplate {
    const { out } = this;
    this.declareObserved(undefined);
    this.statements(this.program.body);
    this.claimDocument();

    const defines = [this.yaml.writesWholeValues && YAML_TEMPLATE, this.hasLoops && UNIQUE_TEMPLATE];
    const rest = [
      '{{- $xr := .observed.composite.resource }}',
      '{{- $observed := or .observed.resources dict }}',
      this.waits && '{{- $waitingFor := list }}',
      this.hasLoops && '{{- $names := dict }}',
    ].filter(Boolean);
    const body = `${[...rest, ...out.lines].join('\n')}\n${defines.map((text) => (text ? `\n${text}\n` : '')).join('')}`;
    const facts = [...out.factsRead].sort();
    return {
      facts,
      body,
      bind(values) {
        const entries = facts.flatMap((name) => [name, values[name] ?? '']).map(goValue);
        return facts.length === 0 ? body : `{{- $cluster := ${bare(goCall('dict', entries))} }}\n${body}`;
      },
    };
  }

  /** Declares the live state of the resources of one loop, or of those in none. */
  private declareObserved(loop: Loop | undefined): void {
    for (const { object, id, name, within } of this.resources.values()) {
      if (!this.watched.has(object) || loopsOf(within).at(-1) !== loop) continue;
      this.out.bind(object, this.out.declare(id, goCall('index', ['$observed', this.out.code(name)])));
      for (const value of this.observedReads.filter(({ root, path }) => root.resource === object && path.length > 0)) {
        this.out.nameObserved(value, `${id} ${value.path.at(-1)}`);
      }
    }
  }

  private statements(body: readonly Statement[]): void {
    const { out } = this;
    for (const [index, statement] of body.entries()) {
      if (index > 0 || body === this.program.body) out.lines.push('');
      if (statement.type === 'resource') this.conditional(statement);
      else if (statement.type === 'when') this.condition(statement);
      else if (statement.type === 'forEach') this.loop(statement);
      else out.guarded(out.code(statement.test), () => out.action(`fail ${out.code(statement.message)}`));
    }
  }

  private condition({ test, given, body }: Condition): void {
    const { out } = this;
    out.guarded(out.code(test), () => {
      if (given) out.bind(given.variable, out.code(given.value));
      this.statements(body);
    });
  }

  private loop(loop: Loop): void {
    const { out } = this;
    const variables = [loop.mapKey, loop.item]
      .filter((variable) => variable !== undefined)
      .map((variable) => ({ variable, name: out.fresh(variable.hint) }));
    out.block(`range ${variables.map(({ name }) => name).join(', ')} := ${out.code(loop.over)}`, () => {
      for (const { variable, name } of variables) out.bind(variable, name);
      this.declareObserved(loop);
      this.statements(loop.body);
    });
  }

  private conditional(resource: Composed): void {
    const test = this.program.conditions?.get(resource);
    this.out.guarded(test && this.out.code(test), () => this.resource(resource));
  }

  private resource(resource: Composed): void {
    const { out } = this;
    const entries = this.program.desired.get(resource) ?? [];
    if (this.hasLoops) out.action(`template "unique" (dict "names" $names "name" ${out.code(resource.name)})`);
    for (const value of namedIn(dict(entries))) out.code(value);

    const awaited = awaitedReads(dict(entries));
    const self = { from: 'observed', resource: resource.object } as const;
    this.noteWaits(awaited);
    // Once it exists it stays, whatever is missing: Crossplane deletes what a run leaves out.
    const arrived = out.arrived(awaited);
    const gate = arrived && anyOf([out.path(read(self, [], {})), arrived]);
    out.guarded(gate, () => this.yaml.document(entries, { root: self, path: [] }));
  }

  private noteWaits(awaited: readonly ObservedRead[]): void {
    const { out } = this;
    for (const object of new Set(awaited.map(({ root }) => root.resource))) {
      const arrived = out.arrived(awaited.filter(({ root }) => root.resource === object));
      const name = out.code(this.resources.get(object)?.name ?? literal(null));
      out.yaml(`{{- if ${bare(not(arrived ?? 'true'))} }}{{ $waitingFor = append $waitingFor ${name} }}{{ end }}`);
      this.waits = true;
    }
  }

  /** The claim's status. A resource that waits is not in the desired set, so it would not count against readiness. */
  private claimDocument(): void {
    const { out } = this;
    const { api, status } = this.program;
    const ifAny = (code: string, value?: Expression): Expression => {
      const variable = { hint: code };
      out.bind(variable, code);
      const test = read({ from: 'variable', variable }, [], {});
      return { op: 'onlyIf', test, value: value ?? test };
    };
    out.lines.push('', COLLECT_ERRORS);
    if (this.waits) out.action('$waitingFor = uniq $waitingFor');
    const notReady = dict(withMembers([], { annotations: dict(withMembers([], { [READY]: literal('False') })) }));
    const ours = { resourceErrors: ifAny('$errors'), waitingFor: this.waits ? ifAny('$waitingFor') : undefined };
    this.yaml.document(
      withMembers([], {
        apiVersion: literal(api.apiVersion),
        kind: literal(api.kind),
        metadata: this.waits ? ifAny('$waitingFor', notReady) : undefined,
        status: dict(withMembers(status, ours)),
      }),
    );
  }
}

/** The template for function-go-templating. It uses only Go's own functions and Sprig's. */
export function compile(program: Program): CompiledTemplate {
  return new Compiler(program).compile();
}
