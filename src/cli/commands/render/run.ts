import { InvalidClaimError, Renderer, type RenderResult, UnsupportedStepError } from '../../../analysis/render';
import { Mask } from '../../../analysis/render/mask';
import { InputError } from '../../../base/errors';
import { FindingsError, formatFinding } from '../../../base/manifest/finding';
import { describeRef, type KubeObject, recordAt, refOf } from '../../../base/manifest/object';
import { type Manifest, readManifestsOrThrow } from '../../../base/manifest/read';
import { toYamlStream } from '../../../base/manifest/write-yaml';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';

export interface Options {
  readonly from: readonly string[];
  readonly observed?: readonly string[];
  readonly required?: readonly string[];
  readonly composition?: string;
  readonly settle?: boolean;
  readonly includeFullXr?: boolean;
  readonly format: 'text' | 'json';
}

const objectsOf = (manifests: readonly Manifest[]): KubeObject[] => manifests.map(({ object }) => object);
const read = (paths: readonly string[] = []): KubeObject[] => objectsOf(readManifestsOrThrow(paths));

/** A file may hold other objects beside its one XR. */
function onlyComposite(file: string, manifests: readonly Manifest[], renderer: Renderer): Manifest {
  const found = manifests.length === 1 ? manifests : manifests.filter(({ object }) => renderer.isComposite(object));
  if (found[0] && found.length === 1) return found[0];
  if (found.length === 0) throw new InputError(`${file} holds no XR that the input has an XRD or a Composition for.`);
  const names = found.slice(0, 3).map(({ object }) => describeRef(refOf(object)));
  throw new InputError(`${file} holds ${found.length} XRs, such as ${names.join(' and ')}. Give a file with one.`);
}

/** Of the XR, `crossplane render` prints only what the reconcile wrote. */
function writtenPart({ apiVersion, kind, metadata, spec, status }: KubeObject): KubeObject {
  const { resourceRefs } = recordAt(spec, 'crossplane');
  return {
    apiVersion,
    kind,
    metadata: { name: metadata?.name, namespace: metadata?.namespace },
    spec: resourceRefs ? { crossplane: { resourceRefs } } : { resourceRefs: recordAt(spec).resourceRefs },
    status,
  };
}

function notes({ warnings, missing, deleted, unrepeatable }: RenderResult): string[] {
  return [
    ...warnings,
    ...missing.map((what) => `a step asks for ${what}, and the input has none. Give it with --required`),
    ...Object.entries(deleted).map(([name, live]) => `Crossplane would delete "${name}", ${describeRef(refOf(live))}`),
    ...(unrepeatable.length > 0 ? [`this result is not repeatable, because it uses ${unrepeatable.join(', ')}`] : []),
  ];
}

function printResult(result: RenderResult, options: Options, mask: Mask): void {
  const { resources, ready, composition, deleted, missing, unrepeatable, warnings } = result;
  const xr = options.includeFullXr ? result.xr : writtenPart(result.xr);
  if (options.format === 'json') {
    printJson(mask.value({ xr, resources, ready, composition, deleted, missing, unrepeatable, warnings }));
  } else {
    const names = Object.keys(resources).sort();
    process.stdout.write(toYamlStream(mask.value([xr, ...names.map((name) => resources[name])])));
  }
  for (const note of notes(result)) console.error(`warning: ${mask.text(note)}`);
}

/** In text, findings go to stderr, so that nothing but manifests reaches a pipe. */
function printFailure(error: FindingsError, xr: Manifest, options: Options, mask: Mask): void {
  const findings = error.findings.map((finding, index) => {
    const path = error instanceof InvalidClaimError ? error.paths[index] : undefined;
    return mask.value({ ...finding, file: xr.file, line: xr.lineOf(path) });
  });
  if (options.format === 'json') printJson({ findings });
  else console.error(findings.map((finding) => formatFinding(finding)).join('\n\n'));
}

export function run(file: string, options: Options): ExitCode {
  const manifests = readManifestsOrThrow([file]);
  const from = [...read(options.from), ...objectsOf(manifests)];
  const [observed, required] = [read(options.observed), read(options.required)];
  const renderer = new Renderer(from);
  const xr = onlyComposite(file, manifests, renderer);
  const mask = new Mask([...from, ...observed, ...required]);
  try {
    const { composition, settle } = options;
    printResult(renderer.render({ xr: xr.object, observed, required, composition, settle }), options, mask);
    return 0;
  } catch (error) {
    if (error instanceof UnsupportedStepError) throw new InputError(mask.text(error.message));
    if (!(error instanceof FindingsError)) throw error;
    printFailure(error, xr, options, mask);
    return 1;
  }
}
