import { isKubeObject, type JsonRecord, type KubeObject, recordAt, stringAt } from '../../base/manifest/object';
import { derive } from '../template/tape';
import type { ConnectionDetails } from './function';

export function toBase64(text: string): string {
  return derive('base64', text, (plain) => Buffer.from(plain).toString('base64'));
}

export function encodeDetails(plain: Readonly<JsonRecord>): ConnectionDetails {
  return Object.fromEntries(Object.entries(plain).map(([key, value]) => [key, toBase64(String(value))]));
}

export function isSecret(value: unknown): value is KubeObject {
  return isKubeObject(value) && value.kind === 'Secret' && value.apiVersion === 'v1';
}

/** A Secret's `data` as the API server stores it, with `stringData` folded in. */
export function secretData(secret: KubeObject): ConnectionDetails {
  const data = Object.keys(recordAt(secret, 'data')).map((key) => [key, stringAt(secret, 'data', key) ?? ''] as const);
  return { ...Object.fromEntries(data), ...encodeDetails(recordAt(secret, 'stringData')) };
}

/** The Secret that `reference` names, as Crossplane writes connection details to one. */
export function connectionSecret(reference: unknown, data: ConnectionDetails): KubeObject {
  const fields = ['name', 'namespace'].map((field) => [field, stringAt(reference, field)] as const);
  const metadata = Object.fromEntries(fields.filter(([, value]) => value));
  return { apiVersion: 'v1', kind: 'Secret', metadata, type: 'connection.crossplane.io/v1alpha1', data };
}

/** Where an object's connection details go. One that has a namespace can write nowhere else. */
export function connectionSecretRef(object: KubeObject): { name: string; namespace?: string } | undefined {
  const field = (name: string): string | undefined => stringAt(object, 'spec', 'writeConnectionSecretToRef', name);
  const name = field('name');
  return name ? { name, namespace: object.metadata?.namespace || field('namespace') } : undefined;
}
