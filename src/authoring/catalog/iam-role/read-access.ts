import type { Access } from './access';

// Synth runs without the type checker, so the shape is checked here. `needs` checks each grant's fields.

const isObject = (value: unknown): value is object => typeof value === 'object' && !!value && !Array.isArray(value);
const isListOf = (value: unknown, test: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(test);

/** `subject` starts a sentence. */
function mistakesInGrants(subject: string, grants: unknown, mayVary: boolean): string[] {
  if (!isObject(grants)) return [`${subject} must be an object with a list of grants for each cloud.`];
  return Object.entries(grants).flatMap(([key, value]: [string, unknown]) => {
    if (key === 'environments' && mayVary) {
      if (!isObject(value)) return value === undefined ? [] : `${subject} needs an object for its environments.`;
      return Object.entries(value).flatMap(([name, own]) => mistakesInGrants(`${subject} in ${name}`, own, false));
    }
    if (key === 'tenants') {
      return value === undefined || isListOf(value, (name) => typeof name === 'string')
        ? []
        : `${subject} needs a list of names for its tenants.`;
    }
    if (!['aws', 'azure', 'gcp'].includes(key)) {
      const others = mayVary ? 'tenants and environments' : 'tenants';
      return `${subject} names the cloud "${key}". The clouds are aws, azure and gcp, and it can also have ${others}.`;
    }
    const isGrant = (grant: unknown): boolean =>
      isObject(grant) && (key === 'aws' || ('role' in grant && typeof grant.role === 'string'));
    return value === undefined || isListOf(value, isGrant)
      ? []
      : `${subject} needs a list of ${key === 'aws' ? 'statements' : 'roles'} for ${key}.`;
  });
}

function mistakesIn(name: string, access: unknown): string[] {
  return /^[a-z0-9][-a-z0-9]{0,62}$/.test(name)
    ? mistakesInGrants(`The access "${name}"`, access, true)
    : [`The access name "${name}" must be at most 63 lower-case letters, digits and dashes.`];
}

/** The sound entries of the prop `access`, and what is wrong with the others. */
export function readAccess(access: unknown): { table: Record<string, Access>; mistakes: string[] } {
  if (!isObject(access)) {
    return { table: {}, mistakes: ['The prop `access` must be an object that says what each access name grants.'] };
  }
  const entries = Object.entries(access) as [string, Access][];
  return {
    table: Object.fromEntries(entries.filter((entry) => mistakesIn(...entry).length === 0)),
    mistakes: entries.flatMap((entry) => mistakesIn(...entry)),
  };
}
