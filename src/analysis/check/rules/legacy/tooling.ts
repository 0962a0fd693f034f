import { formatPackage } from '../../../../base/crossplane/packages';
import { COMMUNITY_REPOSITORY, CROSSPLANE_CHART_REPO, RELEASES } from '../../../../base/crossplane/releases';
import { type FieldPath, listAt, stringAt, valueAt } from '../../../../base/manifest/object';
import type { ObjectRule } from '../../rule';
import { FUNCTION, PACKAGE_FIELD, packageOf, PROVIDER } from '../package/references';

export const packageName: ObjectRule = {
  id: 'legacy/package-name',
  severity: 'error',
  why: 'The package is not published under this name, so Crossplane cannot pull it. Another organization is a warning.',
  fix: `Use provider-family-<cloud> with one Provider for each service, and functions from ${COMMUNITY_REPOSITORY}.`,
  kinds: [PROVIDER, FUNCTION],
  *checkObject(object) {
    const reference = packageOf(object);
    if (!reference) return;
    const { name, path, tag } = reference;
    const cloud = /^provider-(aws|azure|gcp)-family$/.exec(name)?.[1];
    if (cloud) {
      const fix = `Install provider-family-${cloud}, and one Provider for each service.`;
      yield { field: PACKAGE_FIELD, message: `There is no package ${name}.`, fix };
    }
    if (path === 'upbound/function-go-templating' || (name === 'function-go-templating' && tag === 'v0.14.0')) {
      const fix = `Write "${COMMUNITY_REPOSITORY}/${name}:${RELEASES['function-go-templating'].version}".`;
      const message = `"${formatPackage(reference)}" is not a known release of the community's ${name}.`;
      yield { field: PACKAGE_FIELD, message, fix, severity: reference.registry ? 'warning' : 'error' };
    }
  },
};

const REMOVED_FLAG =
  /--(?:registry|enable-external-secret-stores|enable-composition-webhook-schema-validation)(?![\w-])/;

export const coreFlag: ObjectRule = {
  id: 'legacy/core-flag',
  severity: 'error',
  why: 'Crossplane v2 exits at start when it is given a flag of a feature that it has removed.',
  fix: "Remove the flag from the chart's args.",
  kinds: ['Application.argoproj.io'],
  *checkObject(object) {
    const several = listAt(object, 'spec', 'sources').map((_, index) => ['spec', 'sources', index]);
    for (const at of [['spec', 'source'], ...several]) {
      const text = (key: string): string => stringAt(object, ...at, key) ?? '';
      const isCore = text('chart') === 'crossplane' && text('repoURL').startsWith(CROSSPLANE_CHART_REPO);
      if (!isCore || !/^\W*v?2\b/.test(text('targetRevision'))) continue;
      const values = (stringAt(object, ...at, 'helm', 'values') ?? '').replace(/#.*/g, '');
      const others = ['valuesObject', 'parameters'].map((key) => valueAt(object, ...at, 'helm', key));
      const flag = REMOVED_FLAG.exec(values + JSON.stringify(others))?.[0];
      if (flag) yield { field: [...at, 'helm'], message: `Crossplane v2 does not start with ${flag}.` };
    }
  },
};

const MOVED_COMMANDS: Readonly<Record<string, string>> = {
  render: 'composition render',
  validate: 'resource validate',
  trace: 'resource trace',
};

const POD_SPEC_AT: Readonly<Record<string, FieldPath>> = {
  Pod: ['spec'],
  Job: ['spec', 'template', 'spec'],
  CronJob: ['spec', 'jobTemplate', 'spec', 'template', 'spec'],
};

export const cliCommand: ObjectRule = {
  id: 'legacy/cli-command',
  severity: 'warning',
  why: 'The Crossplane CLI of v2.3 has moved render, validate and trace out of "beta".',
  fix: 'Run "crossplane composition render", "crossplane resource validate" or "crossplane resource trace".',
  kinds: ['Pod', 'Job.batch', 'CronJob.batch'],
  *checkObject(object) {
    for (const list of ['initContainers', 'containers']) {
      const at = [...(POD_SPEC_AT[object.kind] ?? []), list];
      for (const [index, container] of listAt(object, ...at).entries()) {
        const line = [...listAt(container, 'command'), ...listAt(container, 'args')].filter(
          (word) => typeof word === 'string',
        );
        const [old, verb = ''] = /\bcrossplane beta (render|validate|trace)\b/.exec(line.join(' ')) ?? [];
        if (!old) continue;
        yield { field: [...at, index], message: `It runs "${old}".`, fix: `Run "crossplane ${MOVED_COMMANDS[verb]}".` };
      }
    }
  },
};
