- task_id: finish
  domain: mock
  instruction: Ask for your pending task to be marked as completed.
  actions:
    - name: update_task_status
      arguments: {task_id: task_1, status: completed}
