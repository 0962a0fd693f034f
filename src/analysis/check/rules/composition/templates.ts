import type { Manifest } from '../../../../base/manifest/read';
import { flowOf } from '../../../flow';
import { renderingsIn } from '../../renderings';
import type { ClusterRule } from '../../rule';
import { COMPOSITION } from '../../view';
import { at, describeClaim } from './report';

export const templateSyntax: ClusterRule = {
  id: 'composition/template-syntax',
  severity: 'error',
  why: 'Crossplane accepts a Composition whose template does not parse, and then fails to reconcile each XR that uses it.',
  fix: "Mend the template. It has Go's functions, Sprig's and those of function-go-templating, and not Helm's.",
  *check(cluster) {
    for (const composition of cluster.all(COMPOSITION)) {
      for (const { place, reason } of flowOf(composition.object).syntaxErrors) {
        yield { ...at(composition, place), message: `The template does not parse: ${reason}` };
      }
    }
  },
};

export const randomSecret: ClusterRule = {
  id: 'composition/random-secret',
  severity: 'error',
  why: 'A template runs again on every reconcile. A random value in a Secret is replaced each time, and what was set up with the old one stops working.',
  fix: 'Read the value back from the observed Secret, and make a new one only when there is none.',
  *check(cluster) {
    for (const composition of cluster.all(COMPOSITION)) {
      for (const { place, call } of flowOf(composition.object).randomSecrets) {
        yield {
          ...at(composition, place),
          message: `The value of ${call} goes into a Secret, and is new on every reconcile.`,
        };
      }
    }
  },
};

/** How the renderer says that a template wrote one name twice. */
const REPEATED = /two documents are named "(.*)", and only the last/s;

export const repeatedResourceName: ClusterRule = {
  id: 'composition/repeated-resource-name',
  severity: 'error',
  why: 'Of two resources with one composition resource name, only the last is composed. If the first exists already, it is overwritten or abandoned.',
  fix: "Give each resource a name of its own. In a loop, make it from the item's key.",
  *check(cluster) {
    const reported = new Map<Manifest, Set<string | undefined>>();
    for (const composition of cluster.all(COMPOSITION)) {
      const { repeats } = flowOf(composition.object);
      reported.set(composition, new Set(repeats.map(({ name }) => name)));
      for (const resource of repeats) {
        yield {
          ...at(composition, resource.placeOf(['metadata', 'annotations'])),
          message: `An earlier resource is also named "${resource.name}".`,
        };
      }
    }
    for (const rendering of renderingsIn(cluster).all) {
      const { composition, claim, result } = rendering;
      const names = reported.get(composition) ?? new Set();
      reported.set(composition, names);
      for (const name of result?.warnings.flatMap((warning) => REPEATED.exec(warning)?.[1] ?? []) ?? []) {
        if (names.size === names.add(name).size) continue;
        const written = flowOf(composition.object).resources.findLast((resource) => resource.name === name);
        yield {
          ...at(composition, written?.placeOf(['metadata', 'annotations']) ?? { field: ['spec', 'pipeline'] }),
          // Nobody may ever write a claim like the made-up one.
          severity: claim ? 'error' : 'warning',
          message: `For ${describeClaim(rendering)}, two resources are named "${name}".`,
        };
      }
    }
  },
};
