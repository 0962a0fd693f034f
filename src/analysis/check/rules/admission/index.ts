import { NO_NEW_CLAIM } from '../../../../base/crossplane/organisation';
import { listAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { POLICY } from '../../../admission/admission';
import { type ClusterRule, isComposed, type ObjectRule, type Rule } from '../../rule';
import { judgementsIn } from './judgements';

/** A made-up claim has made-up values, and a policy may well refuse those. */
function isDoubtful(manifest: Manifest): boolean {
  return isComposed(manifest) && !manifest.composedBy.claim;
}

const denied: ClusterRule = {
  id: 'admission/denied',
  severity: 'error',
  why: 'The API server refuses an object that fails a ValidatingAdmissionPolicy, so it never reaches the cluster.',
  fix: 'Do as the message says, or have the policy changed.',
  *check(cluster) {
    for (const { object, result } of cluster.memo(judgementsIn)) {
      for (const { policy, message } of result.denials) {
        // Each object is judged as if it were new, and what is retiring keeps the claims that it has.
        const mayExist = message.includes(NO_NEW_CLAIM);
        const note = mayExist ? ' If it exists already, it can stay until it is deleted.' : '';
        yield {
          object,
          severity: mayExist || isDoubtful(object) ? 'warning' : undefined,
          field: fieldIn(message),
          message: `The policy "${policy}" refuses it: ${message}${note}`,
        };
      }
      for (const { policy, message } of result.warnings) {
        const text = `The policy "${policy}" warns of it: ${message}`;
        yield { object, severity: 'warning', field: fieldIn(message), message: text };
      }
    }
  },
};

/** A validation has no path, but its message often names one. */
function fieldIn(message: string): string[] | undefined {
  return /\b(?:spec|metadata)(?:\.\w+)+/.exec(message)?.[0].split('.');
}

const notChecked: ClusterRule = {
  id: 'admission/not-checked',
  severity: 'warning',
  why: 'A policy that needs what only the cluster knows may still refuse the object.',
  fix: 'Add what is missing with --with, or try the object with "kubectl apply --dry-run=server".',
  *check(cluster) {
    const reported = new Set<string>();
    for (const { object, result } of cluster.memo(judgementsIn)) {
      for (const { policy, message } of isDoubtful(object) ? [] : result.notChecked) {
        const text = `The policy "${policy}" is not checked for this object, or for others like it: ${message}.`;
        if (reported.size < reported.add(text).size) yield { object, message: text };
      }
    }
  },
};

const groupPattern: ObjectRule = {
  id: 'admission/group-pattern',
  severity: 'error',
  why: 'The API server accepts a pattern such as "*.upbound.io" in apiGroups and matches nothing with it, so the policy guards nothing there.',
  fix: 'List each group, or use "*" with a match condition such as request.kind.group.endsWith(".upbound.io").',
  kinds: [POLICY],
  *checkObject(policy) {
    const rules = ['spec', 'matchConstraints', 'resourceRules'];
    for (const [ruleIndex, rule] of listAt(policy, ...rules).entries()) {
      for (const [index, group] of listAt(rule, 'apiGroups').entries()) {
        if (typeof group !== 'string' || group === '*' || !group.includes('*')) continue;
        yield { field: [...rules, ruleIndex, 'apiGroups', index], message: `No API group is named "${group}".` };
      }
    }
  },
};

export const ADMISSION_RULES: readonly Rule[] = [denied, notChecked, groupPattern];
