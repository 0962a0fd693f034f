import { github, type javascript } from 'projen';

const { ActionRefs } = github;
const { READ, WRITE } = github.workflows.JobPermission;
type Job = github.workflows.Job;

const RUNS_ON = ['ubuntu-latest'];
const PLAN_FILE = 'plan.md';

/** The plan is read as data. Without one, the comment must not go on showing an earlier commit's. */
const POST_PLAN = `const { existsSync, readFileSync } = require('node:fs');
const marker = '<!-- crosswave plan -->';
const plan = existsSync('${PLAN_FILE}') ? readFileSync('${PLAN_FILE}', 'utf8').trim() : '';
const failure = \`No plan could be made for \${context.payload.pull_request.head.sha}. The log of the plan job says why.\`;
const body = plan.startsWith(marker) ? plan : \`\${marker}\\n\${plan || failure}\`;
const issue = { ...context.repo, issue_number: context.payload.pull_request.number };
const comments = await github.paginate(github.rest.issues.listComments, { ...issue, per_page: 100 });
const ours = comments.find((comment) => comment.user?.login === 'github-actions[bot]' && comment.body?.startsWith(marker));
if (ours) await github.rest.issues.updateComment({ ...context.repo, comment_id: ours.id, body });
else await github.rest.issues.createComment({ ...issue, body });
`;

/** A job that runs the repository's code, with a token that can only read. */
function codeJob(project: javascript.NodeProject, steps: Job['steps']): Job {
  const checkout = { 'fetch-depth': 2, 'persist-credentials': false };
  return {
    runsOn: RUNS_ON,
    permissions: { contents: READ },
    steps: [
      { name: 'Check out', uses: ActionRefs.ACTIONS_CHECKOUT, with: checkout },
      ...project.renderWorkflowSetup({ mutable: false }),
      ...steps,
    ],
  };
}

function testJob(project: javascript.NodeProject): Job {
  const projen = project.projenCommand;
  return codeJob(project, [
    { name: 'Lint', run: `${projen} lint` },
    { name: 'Test', run: `${projen} test` },
    { name: 'Check that dist is up to date', run: `${projen} synth --check` },
    { name: 'Check dist', run: `${projen} check --format github` },
  ]);
}

function planJob(project: javascript.NodeProject): Job {
  // A pull request is checked out as merged, so its first parent is the base branch as it stands.
  const plan = `${project.projenCommand} plan --base "$(git rev-parse HEAD^1)" --format markdown`;
  return {
    ...codeJob(project, [
      // Naming the shell turns on pipefail, so that a destructive plan fails the job.
      { name: 'Plan', shell: 'bash', run: `${plan} | tee ${PLAN_FILE} "$GITHUB_STEP_SUMMARY"` },
      {
        name: 'Keep the plan',
        if: '${{ !cancelled() }}',
        uses: ActionRefs.ACTIONS_UPLOAD_ARTIFACT,
        with: { name: 'plan', path: PLAN_FILE, overwrite: true },
      },
    ]),
    if: "github.event_name == 'pull_request'",
  };
}

/** The only job that can write. It runs none of the repository's code, and never runs for a fork. */
function commentJob(): Job {
  return {
    needs: ['plan'],
    if: '${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}',
    runsOn: RUNS_ON,
    permissions: { pullRequests: WRITE },
    steps: [
      {
        name: 'Get the plan',
        uses: ActionRefs.ACTIONS_DOWNLOAD_ARTIFACT,
        with: { name: 'plan' },
        continueOnError: true,
      },
      { name: 'Post the plan', uses: ActionRefs.ACTIONS_GITHUB_SCRIPT, with: { script: POST_PLAN } },
    ],
  };
}

export function addWorkflow(project: javascript.NodeProject, hub: github.GitHub, defaultBranch: string): void {
  const workflow = new github.GithubWorkflow(hub, 'platform', {
    // Otherwise a slow run for an earlier commit could post its plan last.
    limitConcurrency: true,
    concurrencyOptions: { group: '${{ github.workflow }}-${{ github.ref }}', cancelInProgress: true },
  });
  workflow.on({ pullRequest: {}, push: { branches: [defaultBranch] } });
  workflow.addJobs({ test: testJob(project), plan: planJob(project), comment: commentJob() });
}
