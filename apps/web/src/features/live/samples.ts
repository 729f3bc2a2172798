export const CLIENTS = [
  { value: 'gcloud', label: 'gcloud' },
  { value: 'curl', label: 'curl' },
  { value: 'node', label: 'Node' },
] as const;

export type Client = (typeof CLIENTS)[number]['value'];

const PARENT = 'projects/demo/locations/us-central1';
const HANDLER = 'http://localhost:3000/tasks';

const quoted = (text: string): string => `'${text.replaceAll("'", '%27')}'`;

const gcloud = (base: URL, needsToken: boolean): string[] => [
  '# In this shell, gcloud tasks now talks to Rampwise and not to Google.',
  `export CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDTASKS=${quoted(base.href)}`,
  needsToken ? 'export CLOUDSDK_AUTH_ACCESS_TOKEN="$RAMPWISE_TOKEN"' : 'export CLOUDSDK_AUTH_DISABLE_CREDENTIALS=true',
  'gcloud tasks queues create emails --project=demo --location=us-central1',
  `gcloud tasks create-http-task --queue=emails --project=demo --location=us-central1 \\\n  --url=${HANDLER}`,
];

function curl(base: URL, needsToken: boolean): string[] {
  const post = (path: string, body: object): string =>
    [
      `curl ${quoted(`${base.href}v2/${PARENT}/${path}`)}`,
      ...(needsToken ? ['-H "Authorization: Bearer $RAMPWISE_TOKEN"'] : []),
      `-H 'Content-Type: application/json' -d '${JSON.stringify(body)}'`,
    ].join(' \\\n  ');
  return [
    post('queues', { name: `${PARENT}/queues/emails` }),
    post('queues/emails/tasks', { task: { httpRequest: { url: HANDLER } } }),
  ];
}

function node({ protocol, hostname, port, pathname }: URL, needsToken: boolean): string[] {
  const auth = needsToken ? 'OAuth2Client' : 'PassThroughClient';
  return [
    ...(pathname === '/' ? [] : ["// This client takes no path prefix: give it the server's own host and port."]),
    "import { CloudTasksClient } from '@google-cloud/tasks';",
    `import { ${auth} } from 'google-auth-library';`,
    '',
    `const authClient = new ${auth}();`,
    ...(needsToken ? ['authClient.setCredentials({ access_token: process.env.RAMPWISE_TOKEN });'] : []),
    'const client = new CloudTasksClient({',
    "  fallback: true, projectId: 'demo', authClient,",
    `  protocol: '${protocol.slice(0, -1)}', apiEndpoint: ${quoted(hostname)}, port: ${port || (protocol === 'https:' ? 443 : 80)},`,
    '});',
    `const parent = '${PARENT}';`,
    "const [queue] = await client.createQueue({ parent, queue: { name: parent + '/queues/emails' } });",
    `await client.createTask({ parent: queue.name, task: { httpRequest: { url: '${HANDLER}' } } });`,
  ];
}

export const sampleFor = (client: Client, base: URL, needsToken: boolean): string =>
  ({ gcloud, curl, node })[client](base, needsToken).join('\n');
