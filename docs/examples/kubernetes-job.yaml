# Four workers on one backlog. Replace each REPLACE_ word, and create the Secret
# sdj-fleet with two keys:
#   git-header  "Authorization: Basic " followed by USER:TOKEN in base64
#   agent-key   the provider's API key
# docs/fleet.md says what the agents can still reach.
apiVersion: batch/v1
kind: Job
metadata:
  name: sdj-fleet
spec:
  parallelism: 4
  completions: 4
  backoffLimit: 8
  activeDeadlineSeconds: 43200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          # It holds sh, Git, git sdj, the agent CLI and the project's tools.
          image: REPLACE_WITH_YOUR_IMAGE
          workingDir: /workspace
          command:
            - sh
            - -ec
            - |
              mkdir -p "$HOME"
              git config --global user.name "$POD"
              git config --global user.email REPLACE_WITH_AN_EMAIL_ADDRESS
              git clone "$REPOSITORY" repo
              cd repo
              git sdj sync origin
              git-sdj run --remote origin &
              # As process 1, the shell passes on the signal that ends the pod.
              trap 'kill $!; wait $!' TERM
              # Status 4 means blocked tasks, which a new pod would not help.
              wait $! || test $? = 4
          env:
            - {name: HOME, value: /workspace/home}
            - {name: REPOSITORY, value: REPLACE_WITH_THE_HTTPS_CLONE_URL}
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            # The runner's own git gets these three; agents and checks do not.
            # A mounted Secret would be a file, which they could read.
            - {name: GIT_CONFIG_COUNT, value: "1"}
            - {name: GIT_CONFIG_KEY_0, value: "http.$(REPOSITORY).extraHeader"}
            - name: GIT_CONFIG_VALUE_0
              valueFrom: {secretKeyRef: {name: sdj-fleet, key: git-header}}
            - name: ANTHROPIC_API_KEY # or your provider's variable
              valueFrom: {secretKeyRef: {name: sdj-fleet, key: agent-key}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
      volumes:
        - {name: workspace, emptyDir: {}}
