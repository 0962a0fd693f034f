import type { ResolvedSettings } from '../platform/settings';
import { argoCd } from './argocd/argocd';
import { componentOperator } from './component-operator/component-operator';
import type { Delivery } from './delivery';

export const DELIVERIES: Readonly<Record<ResolvedSettings['delivery'], Delivery>> = {
  argocd: argoCd,
  'argocd-hub': argoCd,
  'component-operator': componentOperator,
};
