import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Finding } from '../../base/manifest/finding';
import type { KubeObject } from '../../base/manifest/object';
import { findingsOf, placeOf } from '../../synth/construct-findings';

export function apiObjectsIn(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter((construct) => construct instanceof ApiObject);
}

/** Undefined for an object that cannot be written, which its chart reports. */
export function jsonOf(object: ApiObject): KubeObject | undefined {
  try {
    return object.toJson() as KubeObject;
  } catch {
    return undefined;
  }
}

/** The findings below `scope`, short of what `isTakenCareOf`. An object here would be in no folder. */
export function findingsOutsideCharts(scope: IConstruct, isTakenCareOf: (child: IConstruct) => boolean): Finding[] {
  const findings = findingsOf(scope);
  if (scope instanceof ApiObject) {
    findings.push({
      rule: 'construct/no-chart',
      severity: 'error',
      ...placeOf(scope),
      message: `This ${scope.kind} is in none of a cluster's charts, so it would never be written.`,
      fix: "Put it, or the chart that holds it, in a Tenant or in a cluster's chart, such as `cluster.resources`.",
    });
  }
  const below = scope.node.children.filter((child) => !isTakenCareOf(child));
  return [...findings, ...below.flatMap((child) => findingsOutsideCharts(child, isTakenCareOf))];
}
