import { Component, type ComponentSpec } from '../../../../imports/core.cs.sap.com';
import { COMPONENT_CONFIG, ROOT_OF } from '../../../base/manifest/component-operator';
import { addFinding } from '../../../synth/construct-findings';
import { GENERATED_HEADER } from '../../../synth/object-texts';
import type { BootstrapStep } from '../../../synth/output';
import type { ClusterChart } from '../../platform/chart';
import type { Cluster } from '../../platform/cluster';
import { type Delivery, type DeliveryPlan, labelsOf, MANAGED_BY, nameIn, type Unit } from '../delivery';
import { annotator } from './annotations';
import { managedTypesOf } from './managed-types';
import { addBlueprint, addGitRepository, addHelmChart } from './sources';

/** No file of ours has this suffix, so none is run as a template. */
const NO_TEMPLATES = `${GENERATED_HEADER}templateSuffix: .tpl\n`;

const DEFAULTS = {
  // Neither leaving the source nor deleting the Component deletes an object.
  deletePolicy: 'Orphan',
  // An orphan keeps its owner's label, so an object that moves to another chart would stop that Component for good.
  adoptionPolicy: 'Always',
  // By default a hand edit lasts an hour, and a waiting Component looks again after ten minutes.
  requeueInterval: '5m',
  reapplyInterval: '5m',
  retryInterval: '15s',
  timeout: '15m',
} as const;

function addComponent(scope: ClusterChart, part: string, labels: Record<string, string>, spec: ComponentSpec): void {
  const metadata = { name: nameIn(scope.cluster, part), labels };
  new Component(scope, `component.${part}`, { metadata, spec: { ...spec, ...DEFAULTS } });
}

function dependenciesOf({ wave }: Unit, { cluster, units }: DeliveryPlan): ComponentSpec['dependencies'] {
  const before = units.filter((other) => other.wave === wave - 1);
  const parts = before.flatMap(({ name, helm }) => (helm ? [name, helm.chart] : [name]));
  return parts.length > 0 ? parts.map((part) => ({ name: nameIn(cluster, part) })) : undefined;
}

function refuseTeamSources({ units }: DeliveryPlan): void {
  for (const { tenant } of units) {
    if (!tenant?.source) continue;
    addFinding(tenant, {
      rule: 'tenant/source-not-confined',
      field: 'source',
      message: "component-operator would run the team's files as templates, which can read the cluster's Secrets.",
      fix: "Keep this tenant's claims in the platform's code, or deliver the cluster with Argo CD.",
    });
  }
}

function stepsOf(cluster: Cluster): BootstrapStep[] {
  const { componentNamespace, blueprint } = cluster.settings;
  return [
    {
      text: `Install Flux's source-controller and component-operator, and make the namespace \`${componentNamespace}\`.`,
    },
    {
      text: blueprint
        ? 'With kubectl on this cluster, apply the Blueprint and the root Component. Do so again after each synth.'
        : 'Commit and push. Then, with kubectl on this cluster, apply the GitRepository and the root Component.',
      commands: ['kubectl apply --server-side -f bootstrap/'],
    },
    {
      text: 'Wait for it. If it stalls, `crosswave status` says why.',
      commands: [
        `kubectl -n ${componentNamespace} wait components.core.cs.sap.com/${nameIn(cluster)} --timeout 20m --for condition=Ready`,
      ],
    },
  ];
}

/** A root Component over one for each unit, each depending on those of the wave before. */
export const componentOperator: Delivery = (plan) => {
  const { cluster, units, managedKinds } = plan;
  const { apps, bootstrap } = cluster;
  refuseTeamSources(plan);
  const folders = [apps, ...units.map(({ chart }) => chart)].map(({ place }) => place.folder);
  const texts = new Map(folders.map((folder) => [`${folder}/${COMPONENT_CONFIG}`, NO_TEMPLATES]));
  const sourceOf = cluster.settings.blueprint ? addBlueprint(cluster, texts) : addGitRepository(cluster);

  for (const unit of units) {
    const { chart, helm } = unit;
    const common = { namespace: chart.place.namespace, dependencies: dependenciesOf(unit, plan) };
    const types = managedTypesOf(chart, managedKinds);
    // The root is Ready only when all that it holds is.
    addComponent(unit.isOptional ? bootstrap : apps, unit.name, labelsOf(unit), {
      ...sourceOf(chart.place.folder),
      ...common,
      additionalManagedTypes: types.length > 0 ? types : undefined,
    });
    if (!helm) continue;
    const release = { name: helm.chart, values: helm.values };
    addComponent(apps, helm.chart, MANAGED_BY, { ...addHelmChart(cluster, helm), ...common, ...release });
  }
  addComponent(bootstrap, '', { ...MANAGED_BY, [ROOT_OF]: cluster.name }, sourceOf(apps.place.folder));
  return { texts, steps: stepsOf(cluster), adapt: annotator(plan) };
};
