import { render } from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { eks, errorsOf, newApi } from './platform';

/** A cluster that offers one API, implemented by `describe`. */
export function composed(props, describe: (scope: any, xr: any) => any, cluster: any = eks()) {
  const api = newApi(cluster, props);
  api.compose(cluster.account?.cloud.name ?? 'any', describe);
  cluster.offer(api);
  const claim = (spec, name = 'one', namespace = 'team-a') => ({
    apiVersion: api.KIND.apiVersion,
    kind: api.KIND.kind,
    metadata: { name, namespace },
    spec,
  });
  let objects;
  const from = () => (objects ??= objectsOf(cluster));
  return {
    claim,
    errors: () => errorsOf(cluster),
    template: (): string => from().find(({ kind }) => kind === 'Composition').spec.pipeline[0].input.inline.template,
    render: (spec = {}, options = {}): any => render({ xr: claim(spec), from: from(), ...options }),
  };
}

/** A composed resource as the cluster would hold it. */
export const withStatus = (resource, status) => ({ ...resource, status });
